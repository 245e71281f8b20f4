"""What a result says about a site's settings and calibration. A `site` is the site's title, as in “Site A”."""

from collections.abc import Sequence

from fieldsex.messages.declaration import Message, message, to_recorder


@message
def site_title(code: str, region: str) -> str:
    return f"Site {code}" if code else f"The site in {region}" if region else "The site"


# The settings, as parts of one sentence


@message
def region_used(region: str) -> str:
    return f"region {region} (for calliper measurements of unburnt bone)"


@message
def no_region() -> str:
    return "no region"


@message
def own_references(folder: str) -> str:
    return f"the references in {folder}"


@message
def men_expected(share: float) -> str:
    return f"{share:.0%} men expected"


@message
def calibrated(bone: str, people: int, known_sex: int, percent: float, margin: float) -> str:
    who = "1 person" if people == 1 else f"{people} people"
    known = f" ({known_sex} of known sex)" if known_sex else ""
    return f"calibrated with the {bone} of {who}{known}, who {_compare_size(people, percent, margin)}"


@message
def anchored_by_pelvis(people: int) -> str:
    return f"{people} sexed by the pelvis also {'anchors' if people == 1 else 'anchor'} the calibration"


@message
def other_sites_used(sites: int, also: bool) -> str:
    return f"calibration {'also ' if also else ''}draws on {sites} other site{'s' if sites > 1 else ''}"


@message
def not_calibrated() -> str:
    return "not calibrated"


@message
def too_few_to_calibrate() -> str:
    return "not calibrated, since that takes two people who can be scored"


# Remarks on a calibration


@message
def spread_borrowed() -> str:
    return "Sites are assumed to differ in size as much as they do in unburnt bone measured with callipers."


@message
def borderline_one_sex(people: int, are_calibrated: bool) -> str:
    return (
        "The site is on the border of looking like one sex. So that nobody's known sex decides their own estimate, "
        f"{people} of known sex {'are' if are_calibrated else 'are not'} calibrated."
    )


@message
def one_sex_caveat() -> str:
    return "Calibration assumes that both sexes were buried here. " + to_recorder(
        "For a monastery or a war grave, state the expected share of men."
    )


# Warnings


@message
def wrong_condition(site: str, recorded: str, better: str) -> str:
    return f"{site} is read as {recorded}, but its sizes fit {better} bone far better. " + to_recorder("Check that.")


@message
def calibration_declined(site: str, bone: str, reason: Message) -> str:
    return f"{site} is not calibrated for {bone}: {reason}"


@message
def unusual_size(site: str, size: Message, consequence: Message) -> str:
    return f"{site}: {size}. {consequence}"


@message
def calibration_would_change(changed: int, people: int, men: Sequence[int], women: Sequence[int]) -> str:
    return (
        f"{to_recorder('Turning calibration on', 'Calibration')} would change {changed} of {people} calls: "
        f"men from {men[0]} to {men[1]} and women from {women[0]} to {women[1]}."
    )


@message
def looks_like_one_sex(has_known_sexes: bool) -> str:
    if has_known_sexes:
        evidence = "The known sexes and the spread of these people suggest"
    else:
        evidence = "The narrow spread of these people suggests"
    return f"{evidence} one sex, which calibration would mistake for a shift in size. " + to_recorder(
        "If that is expected, state the expected share of men."
    )


@message
def size_against_reference(bone: str, people: int, percent: float, margin: float) -> str:
    who = "1 person" if people == 1 else f"{people} people"
    return f"judged by {bone}, {who} {_compare_size(people, percent, margin)}"


def _compare_size(people: int, percent: float, margin: float) -> str:
    direction = "larger" if percent > 0 else "smaller"
    size = "the same size as" if abs(percent) < 1 else f"{abs(percent):.0f}% {direction} than"
    return f"{'is' if people == 1 else 'are'} {size} the reference (±{margin:.0f}%)"
