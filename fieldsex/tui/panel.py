"""The live panel: who is in a burial, what sex they look, why, and what to measure next."""

from collections.abc import Iterator, Sequence
from itertools import islice

from textual.content import Content
from textual.widget import Widget

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.editing.entry_text import format_short_bone_name
from fieldsex.editing.session import EditSession
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Fragment, Measurement
from fieldsex.reports.phrases import METHOD_NAMES, caveats, flag_name, format_number, format_sex_result
from fieldsex.results import BASIS_NAMES, Assessment, Contribution, Curve, Estimate, Explanation
from fieldsex.tui import plots
from fieldsex.tui.text import line, sex_tone, stacked

_GAP = Content()
_WORTHWHILE = 0.0051  # the least gain in accuracy that is shown as one
_TALL = 24  # lines; a panel that is no taller closes up before it leaves anything out

Plot = tuple[Fragment, Curve, float, str]  # with the value and a remark


class Panel(Widget):
    DEFAULT_CSS = """
    Panel { width: 2fr; min-width: 38; height: 1fr; padding: 0 1; border-left: solid $rule; text-wrap: nowrap; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.account: Account | None = None

    def show(self, account: "Account | None") -> None:
        self.account = account
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        if not self.account or width < 20:
            return Content()
        for roomy in (True, False) if height <= _TALL else (True,):
            wrapped = (part for one in self.account.lines(width, roomy) for part in one.wrap(width) or [one])
            if len(lines := list(islice(wrapped, height + 1))) <= height:
                break
        if len(lines) > height:
            end = height - 1
            while end and plots.is_drawing(lines[end]):  # half a plot would mislead; its title goes with it
                end -= 1
            lines[end:] = [line(("… ", "muted"), ("Ctrl+F", "key"), (" shows all", "muted"))]
        return stacked(lines)


class Account:
    """A burial's assessment in words, dwelling on the fragment and the measurement under the cursor."""

    def __init__(
        self,
        notebook: EditSession,
        assessment: Assessment,
        fragment: Fragment | None = None,
        take: Measurement | None = None,
    ) -> None:
        self.notebook, self.assessment, self.fragment, self.take = notebook, assessment, fragment, take
        self.burial = assessment.burial
        self._explanations: dict[str, Explanation] = {}
        holding = (one for one in assessment.estimates if any(own is fragment for own in one.fragments))
        self.focus = next(holding, None) or next(iter(assessment.estimates), None)

    def lines(self, width: int, roomy: bool, whole: bool = False) -> Iterator[Content]:
        """The most needed first. With `whole`, every individual is explained."""
        yield line((f"MNI {self.assessment.mni}", "strong"), (f"  {self._counted()}", "muted"))
        if fault := self.notebook.faults.get(self.burial.site.code):
            yield line((f"Nobody can be estimated. {fault}", "error"))
        if self.burial.site.unsettled:
            doubt = " ".join(self.burial.site.unsettled) if whole else "Site settings in doubt: Ctrl+F"
            yield line((f"! {doubt}", "warning"))
        for estimate in self.assessment.estimates:
            yield from [_GAP] * roomy
            yield from self._verdict(estimate, 500 if whole else 8 if roomy else 3)
            if whole:
                yield from self._explained(estimate, width, roomy, whole)
        if any(estimate.calibrated for estimate in self.assessment.estimates):
            yield from self._calibration(whole)
        if self.fragment and self.fragment.note:  # a scan's warnings are here
            yield line((f"{self.fragment.number}: {self.fragment.note}", "warning" if self.fragment.scan else "muted"))
        if self.fragment and self.fragment.scan:
            yield from (_GAP, line((self.fragment.scan.file, "strong")))
            yield from plots.outlines(self.fragment.scan.outlines, [f"{level}%" for level in SECTION_LEVELS], width)
        if self.focus and not whole:
            yield from self._explained(self.focus, width, roomy, whole)
        for flag in self.assessment.flags:
            if flag.dismissal:
                by = f" by {flag.dismissal.by}" if flag.dismissal.by else ""
                yield from (_GAP, line((f"Dismissed{by}: {flag_name(flag)}. {flag.dismissal.reason}", "muted")))

    def _calibration(self, whole: bool) -> Iterator[Content]:
        """What the calibration assumed, and where to say otherwise."""
        site = self.burial.site
        if whole:
            yield from (_GAP, line((self.notebook.fits[site.code].used, "muted")))
        assumed = "both sexes" if site.prior_male == 0.5 else f"{site.prior_male:.0%} men"
        yield line((f"Calibration assumes {assumed}.", "muted"))
        yield line(("One sex only? F2 on the burial list", "muted"))

    def _counted(self) -> str:
        return "; ".join(f"{count.what}{f', {count.age}' if count.age else ''}" for count in self.assessment.counts)

    def _verdict(self, estimate: Estimate, most: int) -> Iterator[Content]:
        name = f"Individual {estimate.individual}" if estimate.individual else "Unassigned"
        word = format_sex_result(estimate.sex, estimate.p_male) if estimate.individual else ""
        if estimate.final_sex_basis == "estimate":
            yield line((f"{name}  ", "strong"), (word, sex_tone(word)))
        else:
            final = f"{estimate.final_sex} ({BASIS_NAMES[estimate.final_sex_basis]})"
            yield line((f"{name}  ", "strong"), (final, sex_tone(final)))
            yield line(("Bones alone: ", "muted"), (word, sex_tone(word)))
        notes = list(estimate.notes)
        if estimate.references and self.burial.site.calibrated:
            if self.notebook.is_provisional(self.burial.site):
                waiting = "calibrating again" if estimate.calibrated else "not yet calibrated"
                yield line((f"provisional: {waiting}", "warning"))
            else:
                notes.insert(0, "calibrated" if estimate.calibrated else "not calibrated")
        if notes:
            yield line((" · ".join(notes), "muted"))
        parts = [part for part in estimate.parts if part.p_male is not None]
        near = sorted(range(len(parts)), key=lambda at: (self.fragment not in parts[at].fragments, -at))[:most]
        for part in (parts[at] for at in sorted(near)):
            first = part.fragments[0]
            called = f"{first.number} {format_short_bone_name(first)}" if part.name == first.name else part.name
            yield line(f" {called} ", (format_sex_result(part.sex, part.p_male), sex_tone(part.sex)))
        if len(parts) > most:
            yield line((f" and {len(parts) - most} more", "muted"))

    def _explained(self, estimate: Estimate, width: int, roomy: bool, whole: bool) -> Iterator[Content]:
        from fieldsex.assessment import explain

        if estimate.individual not in self._explanations:
            self._explanations[estimate.individual] = explain(self.assessment, estimate, self.notebook.fits)
        explanation = self._explanations[estimate.individual]
        shares = explanation.contributions
        plotted = [(share.fragment, share.curve, share.value, "") for share in shares]
        if not whole:
            plotted = self._pointed(plotted) or plotted[: not (self.fragment and self.fragment.scan)]
        for fragment, shape, value, remark in plotted:
            title = f"{fragment.side} {MEASUREMENT_TYPES[shape.key].title}".strip()
            yield from (_GAP, line((capitalise(title), "strong"), (remark, "muted")))
            yield from plots.curves(shape, value, min(width, 60), 2 if roomy else 1)
        if explanation.measure_next:
            if roomy:
                yield _GAP
            yield from _next(explanation.measure_next[: 3 if roomy else 1], width)
        if estimate.published:
            yield from [_GAP] * roomy
            yield line(("Published methods", "strong"))
        for method, answer in estimate.published.items():
            said = (format_sex_result(answer.sex, answer.p_male), sex_tone(answer.sex))
            named, caveat = line(f" {METHOD_NAMES[method]} ", said), line((caveats(answer), "muted"))
            if len(named) + len(caveat) < width or not caveat:
                yield named + " " + caveat
            else:
                yield from (named, *(line("   ") + part for part in caveat.wrap(width - 3)))
        if shares and estimate.p_male is not None:
            yield from [_GAP] * roomy
            yield line(("Weight of each value", "strong"), ("  log-odds", "muted"))
            yield from (_weight(share, abs(shares[0].log_odds), min(width, 60)) for share in shares)

    def _pointed(self, plotted: list[Plot]) -> list[Plot]:
        """The value under the cursor, even where it is left out of the estimate."""
        from fieldsex.assessment import find_curve

        fragment, take = self.fragment, self.take
        if not (fragment and take and take.value and take.value > 0):
            return []
        shape = find_curve(take.key, self.burial.condition_of(fragment), self.burial.site)
        left_out = [(fragment, shape, take.value, "  not scored")] if shape else []
        return [plot for plot in plotted if plot[0] is fragment and plot[1].key == take.key] or left_out


def _next(gains: Sequence[tuple[str, float]], width: int) -> Iterator[Content]:
    """Where none is likely to change the call, the best is still the one that says most that is new."""
    worthwhile = [(key, gain) for key, gain in gains if gain >= _WORTHWHILE]
    yield line(("Measure next", "strong"), ("  gain in accuracy" if worthwhile else "  only to confirm", "muted"))
    for key, gain in worthwhile or gains:
        name = line(f" {MEASUREMENT_TYPES[key].title}").truncate(width - 5 * bool(worthwhile), ellipsis=True)
        yield name + line((f" +{gain:.0%}" * bool(worthwhile), "muted"))


def _weight(share: Contribution, heaviest: float, width: int) -> Content:
    measure, sex = MEASUREMENT_TYPES[share.curve.key], "M" if share.log_odds > 0 else "F"
    longest = 4 if width < 50 else 10
    bar = "■" * round(longest * abs(share.log_odds) / max(heaviest, 2))
    value = f" {format_number(share.value)}" * (width >= 50)
    name = f" {format_short_bone_name(share.fragment)} {measure.name}{value}"
    weight = line((f" {sex} {abs(share.log_odds):.1f} {bar}", sex_tone(sex)))
    return line(name).truncate(width - longest - 8, ellipsis=True, pad=True) + weight
