"""The flag for a person whose lines of evidence disagree about their sex."""

from fieldsex.messages import evidence_sentences, flag_sentences
from fieldsex.messages.flag_kinds import SEX_CONFLICT
from fieldsex.results import BASIS_NAMES, Estimate, Flag, choose_sex_word, format_probability, list_recorded_sexes


def flag_sex_conflict(estimate: Estimate) -> list[Flag]:
    """Return one flag if two firm lines disagree. Firm means a plain M or F on record, or 90% from the bones.

    The bones speak as a whole, and also through the pelvis, the skull and size, each alone.

    The flag's subject and fragments hold the firm lines and the measured bones, so that a dismissal lapses when
    these change. They do not hold the probability, which moves a little with each burial added to a calibrated site.
    """
    if not estimate.record and len(estimate.evidence) < 2:
        return []
    firm: dict[str, str] = {
        basis: word for basis, word in list_recorded_sexes(estimate.record).items() if word in ("M", "F")
    }
    if not firm and len(estimate.evidence) < 2:
        return []
    words = map(choose_sex_word, [estimate.p_male, *[line.p_male for line in estimate.evidence]])
    if not {"M", "F"} <= {*firm.values(), *words}:
        return []
    recorded, from_bones = (
        {name: firm[basis] for basis, name in BASIS_NAMES.items() if basis in firm},
        _read_firm_call(estimate.p_male),
    )
    lines = {line.name: call for line in estimate.evidence if (call := _read_firm_call(line.p_male))}
    outcome = estimate.final_sex, BASIS_NAMES[estimate.final_sex_basis]
    if len(estimate.evidence) > 1 and lines and len({*firm.values(), *(word for word, _ in lines.values())}) > 1:
        firm |= {name: word for name, (word, _) in lines.items()}
        message = evidence_sentences.lines_disagree(estimate.individual, recorded, lines, *outcome)
    else:
        if from_bones:
            firm["estimate"] = from_bones[0]
        if len(set(firm.values())) < 2:
            return []
        message = flag_sentences.sexes_disagree(estimate.individual, recorded, from_bones, *outcome)
    measured = tuple(fragment for fragment in estimate.fragments if fragment.measurements and (from_bones or lines))
    subject = f"individual {estimate.individual}: " + ", ".join(f"{basis} {word}" for basis, word in firm.items())
    return [Flag(SEX_CONFLICT, message, measured, subject)]


def _read_firm_call(p_male: float | None) -> tuple[str, str] | None:
    """Return the sex and its probability in print, if that is 90% or more."""
    word = choose_sex_word(p_male)
    return (word, format_probability(max(p_male, 1 - p_male))) if p_male is not None and word in ("M", "F") else None
