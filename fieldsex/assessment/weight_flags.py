"""Flags for a burial's weights that cannot all be true."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter

from fieldsex.messages import Message, weight_sentences
from fieldsex.messages.flag_kinds import WEIGHTS
from fieldsex.records.burial import Burial
from fieldsex.records.cremation import Weights
from fieldsex.records.weight_sums import (
    BODY_REGIONS,
    SIEVE_FRACTIONS,
    SIEVE_MESH_MM,
    WeightSum,
    compute_total_weight,
    split_whole_and_spits,
    sum_burial_weights,
    sum_weights,
)
from fieldsex.results import Flag

MOST_GRAMS = 3800  # of one person: the heaviest of 91 modern cremations was 3,784 g (Warren & Maples 1997)
_SLACK_GRAMS, _SLACK_SHARE = 2.0, 0.02  # two weighings of the same bone differ, by rounding and by dust
_read_parts = attrgetter(*BODY_REGIONS, "unidentified")


def flag_weights(burial: Burial, mni: int) -> list[Flag]:
    """Return a flag for each contradiction. Its subject holds the figures, so a dismissal lapses when they change."""
    rows = burial.weights
    if not rows:
        return []
    spits, total = split_whole_and_spits(rows)[1], compute_total_weight(rows)
    messages = [found for row in rows for found in _check_row(row)]
    of_spits = [found for row in spits for found in _check_parts([row], compute_total_weight([row]), row.spit)]
    messages += of_spits or _check_parts(rows, total, "")
    if spits:
        messages += _compare_spits_with_whole(rows)
    grams, people = total.grams or 0, max(mni, 1)
    if grams > MOST_GRAMS * people and burial.rite in ("cremation", ""):
        messages.append(weight_sentences.too_heavy(grams, people, MOST_GRAMS * people))
    return [
        Flag(WEIGHTS, found, (), " ".join(map(str, (found.code, *found.parameters.values())))) for found in messages
    ]


def _exceeds(grams: float, other: float) -> bool:
    return grams - other > max(_SLACK_GRAMS, _SLACK_SHARE * other)


def _check_row(row: Weights) -> Iterator[Message]:
    """Check one weighing's sieve fractions against its longest fragment, and against its total."""
    mesh = max([size for name, size in SIEVE_MESH_MM.items() if getattr(row, name)], default=0)
    if row.longest_fragment is not None and row.longest_fragment < mesh:
        yield weight_sentences.fragment_shorter_than_mesh(row.spit, row.longest_fragment, mesh)
    if row.total is None:
        return
    grams, complete = sum_weights([row], SIEVE_FRACTIONS)
    if grams is not None:
        is_short = complete and _exceeds(row.total, grams + (row.under_2 or 0))  # a total may include the residue
        if is_short or _exceeds(grams, row.total):
            yield weight_sentences.fractions_miss_total(row.spit, grams, row.total)


def _check_parts(rows: Sequence[Weights], weight: WeightSum, spit: str) -> Iterator[Message]:
    """Check that the identified and unidentified bone weigh no more than all of it, where all of it was weighed."""
    total, complete = weight
    if total is None or not complete or sum(filter(None, chain(*map(_read_parts, rows)))) <= total:
        return
    residue = sum_burial_weights(rows, ["under_2"]).grams or 0
    identified, unidentified = (
        sum_burial_weights(rows, names).grams or 0 for names in (BODY_REGIONS, ["unidentified"])
    )
    if _exceeds(identified, total + residue):
        yield weight_sentences.parts_outweigh_total(spit, "identified", identified, total)
    elif _exceeds(identified + unidentified, total + residue):
        parts = "identified and unidentified" if identified else "unidentified"
        yield weight_sentences.parts_outweigh_total(spit, parts, identified + unidentified, total)


def _compare_spits_with_whole(rows: Sequence[Weights]) -> Iterator[Message]:
    """Yield at most one message on the weights, since one slip upsets several sums, and one on the lengths."""
    whole, spits = split_whole_and_spits(rows)
    if not (whole and spits):
        return
    compared: list[tuple[str, WeightSum, WeightSum]] = [
        ("all bone", compute_total_weight(spits), compute_total_weight(whole)),
        *(
            (label.casefold(), sum_weights(spits, [name]), sum_weights(whole, [name]))
            for name, label in (SIEVE_FRACTIONS | BODY_REGIONS).items()
        ),
    ]
    for what, (added, is_all_added), (given, is_all_given) in compared:
        if added is None or given is None:
            continue
        if (is_all_given and _exceeds(added, given)) or (is_all_added and _exceeds(given, added)):
            yield weight_sentences.spits_miss_whole(what, added, given)
            break
    longest, own = whole[0].longest_fragment, max(spits, key=lambda row: row.longest_fragment or 0)
    if longest is not None and own.longest_fragment is not None and own.longest_fragment > longest:
        yield weight_sentences.spit_has_longer_fragment(own.spit, own.longest_fragment, longest)
