"""The flag for a person whose lines of evidence disagree about their sex."""

from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import SEX_CONFLICT
from fieldsex.results import BASIS_NAMES, Estimate, Flag, choose_sex_word, format_probability, list_recorded_sexes


def flag_sex_conflict(estimate: Estimate) -> list[Flag]:
    """Return one flag if two firm lines disagree. Firm means a plain M or F on record, or an estimate from 90%.

    The flag's subject and fragments hold the firm lines and the measured bones, so that a dismissal lapses when
    these change. They do not hold the probability, which moves a little with each burial added to a calibrated site.
    """
    firm = {basis: word for basis, word in list_recorded_sexes(estimate.record).items() if word in ("M", "F")}
    if not firm:
        return []
    recorded, from_bones = {BASIS_NAMES[basis]: word for basis, word in firm.items()}, None
    if estimate.p_male is not None and (word := choose_sex_word(estimate.p_male)) in ("M", "F"):
        firm["estimate"] = word
        from_bones = word, format_probability(max(estimate.p_male, 1 - estimate.p_male))
    if len(set(firm.values())) == 1:
        return []
    message = flag_sentences.sexes_disagree(
        estimate.individual, recorded, from_bones, estimate.final_sex, BASIS_NAMES[estimate.final_sex_basis]
    )
    measured = tuple(fragment for fragment in estimate.fragments if fragment.measurements and from_bones)
    subject = f"individual {estimate.individual}: " + ", ".join(f"{basis} {word}" for basis, word in firm.items())
    return [Flag(SEX_CONFLICT, message, measured, subject)]
