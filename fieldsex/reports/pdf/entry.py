"""One burial's entry: each part under a label in the margin."""

from itertools import accumulate

from fieldsex.formatting import capitalise, format_count
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Individual, Weights, list_places, natural_order
from fieldsex.reports.pdf.blocks import (
    GUTTER,
    Block,
    Cell,
    Column,
    Heading,
    baseline,
    in_columns,
    kept,
    paragraph,
    row,
    rule,
    stacked,
    table,
    together,
)
from fieldsex.reports.pdf.bones import BETWEEN, head_to_foot, inventory, measurements
from fieldsex.reports.pdf.type import ACCENT, CELL, CELL_BOLD, LABEL, NOTE, SECTION, SMALL, Style, shortened
from fieldsex.reports.phrases import (
    METHOD_NAMES,
    caveats,
    describe_confirmations,
    find_usual_condition,
    flag_name,
    format_final_sex,
    format_number,
    format_sex_result,
)
from fieldsex.reports.weights import BODY_REGIONS, SIEVE_FRACTIONS, WeightSum, sum_burial_weights, sum_weights
from fieldsex.results import BASIS_NAMES, MIXED, NOT_ASSESSABLE, Assessment, Estimate, list_recorded_sexes

MARGIN = 62.0  # for the labels
_OPENING = 150.0  # so much of an entry stays with its heading


def entry(assessment: Assessment, heading: Heading, width: float, style: Style = SECTION) -> list[Block]:
    burial, room = assessment.burial, width - MARGIN
    parts = {
        "Context": paragraph(_context(burial), room, CELL),
        "Grave goods": paragraph(burial.grave_goods, room, CELL),
        "Notes": paragraph(burial.notes, room, CELL),
        "Weights (g)": _weights(burial, room),
        "MNI": paragraph(_mni(assessment), room, CELL),
        "Individuals": _individuals(assessment, room),
        "Bone by bone": _parts(assessment, room),
        "Measured": measurements(assessment, room),
        "Unmeasured": inventory(assessment, room),
        "Flags": _flags(assessment, room),
    }
    condition = "" if burial.rite in CONDITION_OF_RITE else find_usual_condition(burial)
    people = [estimate for estimate in assessment.estimates if estimate.individual]
    sex = format_final_sex(people[0]) if assessment.mni == len(people) == 1 else ""
    facts = capitalise(" · ".join(filter(None, (sex, burial.rite, condition, f"MNI {assessment.mni}"))))
    columns = [Column("", width - 220, style=style), Column("", 220, True)]
    blocks = kept([*row(columns, (heading.title, facts)), Block(2, [rule(0.5, width, ACCENT, 0.7)])])
    blocks[0].heading, blocks[0].before = heading, 17
    continued = Block(14, [(0, 7, (f"{shortened(heading.title, NOTE, width - 60)}, continued", NOTE))])
    for label, own in parts.items():
        blocks += labelled(label, own, continued)
    for block, end in zip(blocks, accumulate(block.before + block.height for block in blocks), strict=True):
        block.keep |= end < _OPENING
    blocks[-1].keep = False
    return blocks


def labelled(label: str, blocks: list[Block], *repeat: Block) -> list[Block]:
    """The blocks moved in from the margin, with the label beside the first."""
    moved = [
        Block(block.height, [(MARGIN, 0, block)], block.before, block.keep, repeat=repeat + _moved(block.repeat))
        for block in blocks
    ]
    if moved:
        moved[0].marks.insert(0, (0, baseline(CELL), (label, LABEL)))
        moved[0].before = 4.5
    return moved


def _moved(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    return (Block(blocks[0].height, [(MARGIN, 0, blocks[0])]),) if blocks else ()


def _context(burial: Burial) -> str:
    recorded = " ".join(filter(None, (burial.date, burial.recorder and f"by {burial.recorder}")))
    return " · ".join(
        filter(None, (burial.area, burial.deposit, burial.disturbance, recorded and f"recorded {recorded}"))
    )


def _weights(burial: Burial, room: float) -> list[Block]:
    if not burial.weights:
        return []
    groups = [*([name] for name in SIEVE_FRACTIONS), list(SIEVE_FRACTIONS), *([name] for name in BODY_REGIONS)]
    titles = (*SIEVE_FRACTIONS.values(), "Total", *BODY_REGIONS.values(), "Longest")
    widths = (43, 43, 40, 43, 37, 37, 46, 46, 41)
    columns = [Column("Spit", room - sum(widths)), *(Column(t, w, True) for t, w in zip(titles, widths, strict=True))]

    def line(name: str, sums: list[WeightSum], rows: tuple[Weights, ...]) -> list[str]:
        longest = max((one.longest_fragment for one in rows if one.longest_fragment is not None), default=None)
        return [name, *map(_grams, sums), "–" if longest is None else f"{longest:.0f} mm"]

    ordered = sorted(burial.weights, key=lambda weights: natural_order(weights.spit))
    rows = [line(one.spit or "whole", [sum_weights([one], names) for names in groups], (one,)) for one in ordered]
    sums = [sum_burial_weights(burial, names) for names in groups]
    total = line("all", sums, burial.weights) if len(rows) > 1 else ()
    shares = ("share", *_shares(sums[:3]), "", *_shares(sums[4:]), "")
    blocks = table(columns, rows, total)
    if any(shares[1:]):
        blocks[-1].keep = True
        blocks += row(columns, shares, NOTE)
    if any("–" in cells[1:-1] for cells in rows):
        bounded = any(one.grams is not None and not one.complete for one in sums)
        said = "– not weighed." + " ≥ at least." * bounded + " Shares are of what was weighed." * any(shares[1:])
        blocks[-1].keep = True
        blocks += paragraph(said, room, NOTE)
    return together(blocks, ends=min(len(blocks), 8))


def _shares(sums: list[WeightSum]) -> list[str]:
    weighed = [one.grams for one in sums if one.grams is not None]
    whole = sum(weighed) if len(weighed) > 1 else 0
    return [f"{one.grams / whole:.0%}" if whole and one.grams is not None else "" for one in sums]


def _grams(total: WeightSum) -> str:
    if total.grams is None:
        return "–"
    number = (
        f"{total.grams:.1f}"
        if round(total.grams, 1) == total.grams or total.grams >= 10
        else format_number(total.grams)
    )
    return number if total.complete else f"≥{number}"


def _mni(assessment: Assessment) -> str:
    if assessment.mni == 0:
        return "No identified human bone is recorded."
    if assessment.mni == 1:
        return "One person: no landmark or age calls for a second."
    evidence = []
    for count in assessment.counts:
        places = ", ".join(list_places(count.fragments))
        where = f" [{places}]" if places and count.people > 1 else ""
        whom = f"{count.people} {count.age or 'of any age'}, from " if len(assessment.counts) > 1 else ""
        evidence.append(f"{whom}{count.what}{where}")
    return f"At least {assessment.mni} people: {'; '.join(evidence)}."


def _individuals(assessment: Assessment, room: float) -> list[Block]:
    columns = [
        Column("Ind.", 28),
        Column("Age", 52),
        Column("Sex", 86),
        Column("Metric estimate", room - 296),
        Column("Published methods", 130),
    ]
    shown = [estimate for estimate in assessment.estimates if estimate.fragments or estimate.record]
    blocks = table(columns, map(_person, shown), gap=1) if shown else []
    for estimate in shown:
        if estimate.record and estimate.record.note:
            blocks += paragraph(f"Individual {estimate.individual}: {estimate.record.note}", room, CELL, 2)
    return blocks


def _person(estimate: Estimate) -> list[Cell]:
    record = estimate.record or Individual(estimate.individual)
    age = [(estimate.age or record.age or "–", CELL)]
    if estimate.age and record.age.casefold() not in ("", estimate.age):
        age.append((record.age, NOTE))
    sex = [(estimate.final_sex, CELL_BOLD)]
    if estimate.final_sex not in (MIXED, NOT_ASSESSABLE):
        sex.append((f"by {BASIS_NAMES[estimate.final_sex_basis]}", NOTE))
    others = {
        BASIS_NAMES[key]: word for key, word in list_recorded_sexes(record).items() if key != estimate.final_sex_basis
    }
    others["grave goods"] = record.grave_goods
    sex += [(f"{name}\xa0{word}", NOTE) for name, word in others.items() if word]
    basis = [METHOD_NAMES[estimate.method]] * (estimate.method != "fieldsex")
    if estimate.p_male is not None and estimate.method == "fieldsex":
        basis.append(f"{format_count(estimate.n_measurements, 'measurement')}, {estimate.condition}")
    basis.append("; ".join([*estimate.notes, *["calibrated"] * estimate.calibrated]))
    metric = [(format_sex_result(estimate.sex, estimate.p_male), CELL), ("\n".join(basis), NOTE)]
    published: list[tuple[str, Style]] = []
    for method, answer in estimate.published.items():
        unbroken = format_sex_result(answer.sex, answer.p_male).replace(" ", "\xa0")
        published.append((f"{METHOD_NAMES[method]}: {unbroken}", SMALL))
        published.append((caveats(answer).replace("; ", "\n"), NOTE))
    if estimate.individual:
        return [estimate.individual, age, sex, metric, published or "–"]
    return ["–", "–", "–", metric, published or "–"]


def _parts(assessment: Assessment, room: float) -> list[Block]:
    """The estimates of bones that are not pooled."""
    step = (room + BETWEEN) / 2
    columns = [Column("", step - BETWEEN - 90, style=SMALL), Column("", 90 + GUTTER, style=SMALL)]
    parts = [part for estimate in assessment.estimates for part in estimate.parts]
    parts.sort(key=lambda part: head_to_foot(part.fragments[0]))
    cells = [(shortened(part.name, SMALL, 300), format_sex_result(part.sex, part.p_male)) for part in parts]
    return in_columns([stacked(row(columns, own)) for own in cells], 2, step, 20)


def _flags(assessment: Assessment, room: float) -> list[Block]:
    columns = [Column("", 54, style=CELL_BOLD), Column("", room - 54 + GUTTER)]
    burial = assessment.burial
    rows = [("Disputed", said) for said in burial.unsettled]
    rows += [("Site", said) for said in burial.site.unsettled]
    for flag in sorted(assessment.flags, key=lambda flag: flag.dismissal is not None):
        said = f"{flag_name(flag).capitalize()}. {flag.message}"
        if flag.dismissal:
            by = f" by {flag.dismissal.by}" if flag.dismissal.by else ""
            rows.append(("Dismissed", f"{said}\nDismissed{by}: {flag.dismissal.reason or 'no reason is given.'}"))
        else:
            rows.append(("Open", said))
    rows += [("Confirmed", said) for _, said in describe_confirmations(burial)]
    return [block for cells in rows for block in together(row(columns, cells), 1.5)]
