"""The flag for a person whose lines of evidence disagree about their sex."""

from fieldsex.results import BASIS_NAMES, Estimate, Flag, choose_sex_word, format_probability, list_recorded_sexes


def sex_conflict_flags(estimate: Estimate) -> list[Flag]:
    """One flag if two firm lines disagree, else none. Firm is a plain M or F on record, or an estimate from 90%.

    The flag's subject and fragments hold the firm lines and the measured bones, so that a dismissal lapses when
    these change. They do not hold the probability, which moves a little with each burial added to a calibrated site.
    """
    firm = {basis: word for basis, word in list_recorded_sexes(estimate.record).items() if word in ("M", "F")}
    if not firm:
        return []
    said = [f"{BASIS_NAMES[basis]} {word}" for basis, word in firm.items()]
    if estimate.p_male is not None and (word := choose_sex_word(estimate.p_male)) in ("M", "F"):
        firm["estimate"] = word
        said.append(f"estimate from the bones {word} ({format_probability(max(estimate.p_male, 1 - estimate.p_male))})")
    if len(set(firm.values())) == 1:
        return []
    message = (
        f"The evidence for the sex of individual {estimate.individual} disagrees: {'; '.join(said)}. "
        f"Counted as {estimate.final_sex}, by the {BASIS_NAMES[estimate.final_sex_basis]}. "
        "Check the entries, and that all of it is from one person."
    )
    measured = tuple(fragment for fragment in estimate.fragments if fragment.measurements and "estimate" in firm)
    subject = f"individual {estimate.individual}: " + ", ".join(f"{basis} {word}" for basis, word in firm.items())
    return [Flag("sex_conflict", message, measured, subject)]
