"""Put a burial's assessment into lines: who is in it, their sex, why, and what to measure next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.editing.entry_text import format_short_bone_name
from fieldsex.editing.session import EditSession
from fieldsex.formatting import capitalise
from fieldsex.parsing.ages import is_non_adult
from fieldsex.records.burial import Fragment, Measurement
from fieldsex.records.observations import format_observation
from fieldsex.records.owners import map_ticks
from fieldsex.reports.phrases import format_number, format_sex_result
from fieldsex.results import (
    BASIS_NAMES,
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Contribution,
    Curve,
    Estimate,
    Explanation,
    ScoreContribution,
)
from fieldsex.tui.styled_text import BLANK_LINE, choose_sex_tone, make_line
from fieldsex.tui.widgets.character_plots import plot_curves, plot_outlines
from fieldsex.tui.widgets.person_summary import (
    draw_skeleton_beside,
    draw_teeth,
    is_child,
    write_age_and_stature,
    write_colour,
    write_evidence,
    write_field_groups,
    write_lesions,
    write_recorded_and_missing,
)

_LEAST_GAIN_SHOWN = 0.0051  # in accuracy; anything less would be printed as 0%
_MAX_PLOT_WIDTH = 60
_MIN_WIDTH_FOR_FIGURE = 42  # the skeleton, with the dental chart beside it


class _PlottedValue(NamedTuple):
    fragment: Fragment
    curve: Curve
    value: float
    remark: str = ""


class PanelText:
    """It explains the selected fragment's individual and plots the selected value, or with `in_full` all of them.

    The statistics are imported where they are used, so that the app's first screen does not wait for them.
    """

    def __init__(
        self,
        session: EditSession,
        burial_id: str,
        fragment: Fragment | None = None,
        take: Measurement | None = None,
        in_full: bool = False,
    ) -> None:
        self._session, self._fragment, self._take, self._in_full = session, fragment, take, in_full
        self._assessment = session.assess(burial_id)
        self._site = self._assessment.burial.site
        self._explanations: dict[str, Explanation] = {}  # by individual
        estimates = self._assessment.estimates
        owners = (one for one in estimates if any(own is fragment for own in one.fragments))
        self._selected = next(owners, estimates[0] if estimates else None)

    def write(self, width: int, compact: bool = False) -> Iterator[Content]:
        """Yield the lines, the most needed first. `compact` leaves out gaps and shortens lists."""
        assessment, estimates = self._assessment, self._assessment.estimates
        evidence = "; ".join(f"{count.what}, {count.age}" if count.age else count.what for count in assessment.counts)
        yield make_line((f"MNI {assessment.mni}", "strong"), (f"  {evidence}", "muted"))
        if _may_hide_children(assessment):
            advice = "These have no age, so they may include the children. If they are adults', enter that with F3."
            yield make_line((advice, "warning"))
        if error := self._session.site_errors.get(self._site.code):
            yield make_line((f"Nobody can be estimated. {error}", "error"))
        if self._site.unsettled:
            doubt = " ".join(self._site.unsettled) if self._in_full else "Site settings in doubt: Ctrl+F"
            yield make_line((f"! {doubt}", "warning"))
        yield from write_colour(assessment.burial)
        for estimate in estimates:
            if not compact:
                yield BLANK_LINE
            yield from self._write_result(estimate, width)
            yield from write_age_and_stature(estimate, self._in_full)
            yield from self._write_partial_estimates(estimate, compact)
            if self._is_skeleton(estimate) and (self._in_full or estimate is self._selected):
                yield from write_recorded_and_missing(assessment.burial, estimate, width)
            if self._in_full:
                yield from self._draw_remains(estimate, [], width)
                yield from self._write_explanation(estimate, width, compact)
        if any(estimate.calibrated for estimate in estimates):
            yield from self._write_calibration()
        if self._fragment:
            yield from _write_note_and_scan(self._fragment, width)
        yield from self._write_facts(width, compact)
        for flag in assessment.flags:
            if dismissal := flag.dismissal:
                by = f" by {dismissal.by}" if dismissal.by else ""
                yield from (BLANK_LINE, make_line((f"Dismissed{by}: {flag.kind.label}. {dismissal.reason}", "muted")))

    def explain_selected(self, width: int, compact: bool) -> Iterator[Content]:
        """Yield the lines that follow `write` in a panel that has room left. They take as long as an assessment."""
        if self._selected:
            yield from self._write_explanation(self._selected, width, compact)

    def _is_skeleton(self, estimate: Estimate) -> bool:
        return bool(estimate.individual) and self._assessment.burial.rite == "inhumation"

    def _write_result(self, estimate: Estimate, width: int) -> Iterator[Content]:
        name = f"Individual {estimate.individual}" if estimate.individual else "Unassigned"
        from_bones = format_sex_result(estimate.sex, estimate.p_male) if estimate.individual else ""
        if is_child(estimate) and estimate.sex == NOT_ASSESSABLE:
            from_bones = "not sexed"
        if estimate.final_sex_basis == "estimate":
            yield make_line((f"{name}  ", "strong"), (from_bones, choose_sex_tone(from_bones)))
        else:
            final = f"{estimate.final_sex} ({BASIS_NAMES[estimate.final_sex_basis]})"
            yield make_line((f"{name}  ", "strong"), (final, choose_sex_tone(final)))
            yield make_line(("Bones alone: ", "muted"), (from_bones, choose_sex_tone(from_bones)))
        yield from write_evidence(estimate, width)
        notes: list[str] = list(estimate.notes)
        if estimate.references and self._site.calibrated:
            if self._session.is_provisional(self._site):
                reason = "calibrating again" if estimate.calibrated else "not yet calibrated"
                yield make_line((f"provisional: {reason}", "warning"))
            else:
                notes.insert(0, "calibrated" if estimate.calibrated else "not calibrated")
        if notes:
            yield make_line((" · ".join(notes), "muted"))

    def _write_partial_estimates(self, estimate: Estimate, compact: bool) -> Iterator[Content]:
        """Where there are too many, keep the selected fragment's and the latest."""
        parts = [part for part in estimate.parts if part.p_male is not None]
        most = len(parts) if self._in_full else 3 if compact else 8
        ranked = sorted(range(len(parts)), key=lambda index: (self._fragment not in parts[index].fragments, -index))
        for part in (parts[index] for index in sorted(ranked[:most])):
            first = part.fragments[0]
            name = f"{first.number} {format_short_bone_name(first)}" if part.name == first.name else part.name
            yield make_line(f" {name} ", (format_sex_result(part.sex, part.p_male), choose_sex_tone(part.sex)))
        if len(parts) > most:
            yield make_line((f" and {len(parts) - most} more", "muted"))

    def _write_calibration(self) -> Iterator[Content]:
        """Say what the calibration assumed, and where to state otherwise."""
        if self._in_full:
            yield from (BLANK_LINE, make_line((self._session.fits[self._site.code].used, "muted")))
        assumed = "both sexes" if self._site.prior_male == 0.5 else f"{self._site.prior_male:.0%} men"
        yield make_line((f"Calibration assumes {assumed}.", "muted"))
        yield make_line(("One sex only? F2 on the burial list", "muted"))

    def _write_facts(self, width: int, compact: bool) -> Iterator[Content]:
        """Give the lesions, the position and the like, with the selected person's teeth and skeleton."""
        burial, selected = self._assessment.burial, self._selected
        lesions, groups = list(write_lesions(burial, self._in_full)), list(write_field_groups(burial))
        if self._in_full or not selected:
            yield from (*lesions, *groups)
        elif not compact and self._has_figure(selected, width):
            yield from self._draw_remains(selected, [*lesions, *groups], width)
        else:
            yield from lesions
            yield from (line.truncate(width, ellipsis=True) for line in groups)
            yield from draw_teeth(burial, selected)

    def _has_figure(self, estimate: Estimate, width: int) -> bool:
        return width >= _MIN_WIDTH_FOR_FIGURE and bool(map_ticks(self._assessment.burial, estimate.individual))

    def _draw_remains(self, estimate: Estimate, facts: list[Content], width: int) -> Iterator[Content]:
        burial = self._assessment.burial
        teeth = draw_teeth(burial, estimate)
        if self._has_figure(estimate, width):
            yield BLANK_LINE
            yield from draw_skeleton_beside(burial, estimate, [*teeth, BLANK_LINE, *facts] if teeth else facts, width)
        elif teeth:
            yield from (BLANK_LINE, *teeth)

    def _write_explanation(self, estimate: Estimate, width: int, compact: bool) -> Iterator[Content]:
        """A child has no curves. A skeleton keeps them for the full estimate, and from 99% what to measure next too."""
        gap = [] if compact else [BLANK_LINE]
        has_curves = not is_child(estimate) and (self._in_full or not self._is_skeleton(estimate))
        is_open = estimate.sex != MIXED and (estimate.p_male is None or 0.01 < estimate.p_male < 0.99)
        needs_explaining = has_curves or (is_open and not is_child(estimate))
        explanation = self._explain(estimate) if needs_explaining else Explanation((), ())
        plot_width = min(width, _MAX_PLOT_WIDTH)
        for fragment, curve, value, remark in self._choose_plots(explanation.contributions) if has_curves else ():
            title = capitalise(f"{fragment.side} {MEASUREMENT_TYPES[curve.key].title}".strip())
            yield from (BLANK_LINE, make_line((title, "strong"), (remark, "muted")))
            yield from plot_curves(curve, value, plot_width, 1 if compact else 2)
        if explanation.measure_next:
            yield from (*gap, *_write_measure_next(explanation.measure_next[: 1 if compact else 3], width))
        if estimate.published:
            yield from (*gap, *_write_published_methods(estimate, width))
        if estimate.references and not has_curves:  # last, so that a panel which is cut short says it once
            yield make_line(("Ctrl+F", "key"), (" shows the curves", "muted"))
        weights: list[Contribution | ScoreContribution] = [*explanation.contributions, *explanation.scores]
        weights.sort(key=lambda one: -abs(one.log_odds))
        if weights and has_curves and estimate.p_male is not None:
            yield from (*gap, make_line(("Weight of each value", "strong"), ("  log-odds", "muted")))
            yield from (_write_weight(one, abs(weights[0].log_odds), plot_width) for one in weights)

    def _explain(self, estimate: Estimate) -> Explanation:
        from fieldsex.assessment import explain

        if estimate.individual not in self._explanations:
            self._explanations[estimate.individual] = explain(self._assessment, estimate, self._session.fits)
        return self._explanations[estimate.individual]

    def _choose_plots(self, contributions: Sequence[Contribution]) -> list[_PlottedValue]:
        """Plot the selected value, even if it is not scored, or else the one that weighs most."""
        from fieldsex.assessment import find_curve

        scored = [_PlottedValue(one.fragment, one.curve, one.value) for one in contributions]
        fragment, take = self._fragment, self._take
        if self._in_full:
            return scored
        if fragment and take and take.value and take.value > 0:
            if selected := [plot for plot in scored if plot.fragment is fragment and plot.curve.key == take.key]:
                return selected
            if curve := find_curve(take.key, self._assessment.burial.condition_of(fragment), self._site):
                return [_PlottedValue(fragment, curve, take.value, "  not scored")]
        return [] if fragment and fragment.scan else scored[:1]


def _write_note_and_scan(fragment: Fragment, width: int) -> Iterator[Content]:
    if fragment.note:  # a scan's note holds its warnings
        yield make_line((f"{fragment.number}: {fragment.note}", "warning" if fragment.scan else "muted"))
    if fragment.scan:
        yield from (BLANK_LINE, make_line((fragment.scan.file, "strong")))
        yield from plot_outlines(fragment.scan.outlines, [f"{level}%" for level in SECTION_LEVELS], width)


def _write_measure_next(gains: Sequence[tuple[str, float]], width: int) -> Iterator[Content]:
    """Where no measurement is likely to change the call, list those that say most that is new, without a gain."""
    worthwhile = [(key, gain) for key, gain in gains if gain >= _LEAST_GAIN_SHOWN]
    yield make_line(("Measure next", "strong"), ("  gain in accuracy" if worthwhile else "  (little to gain)", "muted"))
    for key, gain in worthwhile or gains:
        suffix = f" +{gain:.0%}" if worthwhile else ""
        kind = MEASUREMENT_TYPES[key]
        name = make_line(f" {kind.name if kind.is_score else kind.title}").truncate(width - len(suffix), ellipsis=True)
        yield name + make_line((suffix, "muted"))


def _write_published_methods(estimate: Estimate, width: int) -> Iterator[Content]:
    from fieldsex.methods.registry import load_methods

    yield make_line(("Published methods", "strong"))
    for name, result in estimate.published.items():
        method = load_methods()[name]
        sex = (format_sex_result(result.sex, result.p_male), choose_sex_tone(result.sex))
        headline, remark = make_line(f" {method.title} ", sex), make_line((method.describe(result), "muted"))
        if len(headline) + len(remark) < width or not remark:
            yield headline + " " + remark
        else:
            yield from (headline, *(make_line("   ") + part for part in remark.wrap(width - 3)))


def _write_weight(contribution: Contribution | ScoreContribution, heaviest: float, width: int) -> Content:
    """Write one value's share of the log-odds, with a bar in proportion to the heaviest."""
    sex, weight = "M" if contribution.log_odds > 0 else "F", abs(contribution.log_odds)
    is_wide = width >= 50
    longest_bar = 10 if is_wide else 4
    bar = "■" * round(longest_bar * weight / max(heaviest, 2))
    key = contribution.curve.key if isinstance(contribution, Contribution) else contribution.key
    name = f" {format_short_bone_name(contribution.fragment)} {MEASUREMENT_TYPES[key].name}"
    if is_wide:
        is_score = MEASUREMENT_TYPES[key].is_score
        name += f" {format_observation(contribution.value, key) if is_score else format_number(contribution.value)}"
    label = make_line(name).truncate(width - longest_bar - 8, ellipsis=True, pad=True)
    return label + make_line((f" {sex} {weight:.1f} {bar}", choose_sex_tone(sex)))


def _may_hide_children(assessment: Assessment) -> bool:
    """Say whether loose bones of no age set the MNI, although some others are children's."""
    burial = assessment.burial
    if burial.rite != "disarticulated" or all(count.age for count in assessment.counts):
        return False
    return any(is_non_adult(one.age) for one in burial.fragments if not one.species)
