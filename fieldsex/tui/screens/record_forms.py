"""The forms that edit a burial, its individuals, its weights, a fragment or a site."""

from collections.abc import Callable, Iterable

from textual.binding import Binding

from fieldsex.editing import forms
from fieldsex.editing.edits import Edit
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.lesions import list_distorted_values
from fieldsex.editing.person_forms import build_lesions_form
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.site import Site
from fieldsex.reports.phrases import format_site_name
from fieldsex.tui.screens.form_dialog import Form

UNDO_KEYS = [Binding("ctrl+z", "undo", "Undo"), Binding("ctrl+y", "app.redo", show=False)]


class BurialForm(Form):
    """A form whose rows `build` makes from the burial. It opens at the first row for which `starts_at` is true."""

    BINDINGS = [*UNDO_KEYS]

    def __init__(
        self,
        title: str,
        burial: Burial,
        build: Callable[[Burial], Iterable[FormField]],
        starts_at: Callable[[FormField], bool] | None = None,
    ) -> None:
        super().__init__(title)
        self.burial_id, self.build = burial.id, build
        if starts_at:
            self.rows.cursor = next((row for row, field in enumerate(build(burial)) if starts_at(field)), 0)

    @property
    def burial(self) -> Burial:
        return self.session.assess(self.burial_id).burial

    def build_fields(self) -> Iterable[FormField]:
        return self.build(self.burial)

    def save(self, change: Edit) -> str:
        self.session.save(self.burial, change.burial, change.summary)
        return f"√ Saved. {change.summary}."


def make_details_form(burial: Burial, first_label: str = "") -> BurialForm:
    return BurialForm(f"Burial {burial.label}", burial, forms.build_burial_form, lambda row: row.label == first_label)


def make_individuals_form(burial: Burial, individual: str = "") -> BurialForm:
    """It opens at this individual, or else at the first."""
    title = f"Individuals of burial {burial.label}"
    return BurialForm(
        title, burial, forms.build_individuals_form, lambda row: row.is_heading and row.text == individual
    )


def make_weights_form(burial: Burial) -> BurialForm:
    return BurialForm(f"Weights of burial {burial.label}", burial, forms.build_weights_form)


class LesionsForm(BurialForm):
    """It opens at the row that adds a lesion.

    On closing, it calls `offer` with a measured fragment whose values one of the new lesions may have changed.
    """

    def __init__(self, burial: Burial, offer: Callable[[Fragment], None]) -> None:
        super().__init__(f"Lesions of burial {burial.label}", burial, build_lesions_form)
        self.rows.cursor = len(list(build_lesions_form(burial))) - 1
        self._earlier_lesions, self._offer = burial.lesions, offer

    def action_back(self) -> None:
        super().action_back()
        burial = self.burial
        new = [lesion for lesion in burial.lesions if lesion not in self._earlier_lesions]
        if fragment := next((one for one in burial.fragments if list_distorted_values(burial, one, new)), None):
            self._offer(fragment)


class FragmentForm(BurialForm):
    def __init__(self, burial: Burial, fragment: Fragment) -> None:
        super().__init__(capitalise(fragment.name), burial, self._build_rows)
        self.fragment_id = fragment.id

    def _build_rows(self, burial: Burial) -> Iterable[FormField]:
        [fragment] = (fragment for fragment in burial.fragments if fragment.id == self.fragment_id)
        return forms.build_fragment_form(burial, fragment)

    def is_record_deleted(self) -> bool:
        return super().is_record_deleted() or all(fragment.id != self.fragment_id for fragment in self.burial.fragments)


class SiteForm(Form):
    def __init__(self, site: Site) -> None:
        super().__init__(f"Settings of {format_site_name(site)}")
        self.code = site.code

    def build_fields(self) -> Iterable[FormField]:
        return forms.build_site_form(self.session.sites.get(self.code, Site(self.code)))

    def save(self, change: Site) -> str:
        self.session.save_site(change)
        return "√ Saved the site's settings."
