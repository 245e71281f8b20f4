"""The sets of stature equations that a site may choose from."""

from typing import NamedTuple


class EquationSet(NamedTuple):
    """`groups` name rows of `stature_equations.csv` as method/group. Several equations for one length are averaged."""

    title: str
    groups: tuple[str, ...]
    last_resort: tuple[str, ...] = ()  # used only where `groups` has no equation for the bones


EQUATION_SETS = {
    "ruff_2012": EquationSet("Ruff et al. 2012", ("ruff_2012/europe",), ("ruff_2012/north", "ruff_2012/south")),
    "ruff_2012_north": EquationSet("Ruff et al. 2012, northern Europe", ("ruff_2012/europe", "ruff_2012/north")),
    "ruff_2012_south": EquationSet("Ruff et al. 2012, southern Europe", ("ruff_2012/europe", "ruff_2012/south")),
    "trotter_gleser_white": EquationSet("Trotter & Gleser 1952, White Americans", ("trotter_gleser_1952/white",)),
    "trotter_gleser_black": EquationSet("Trotter & Gleser 1952, Black Americans", ("trotter_gleser_1952/black",)),
    "pearson_1899": EquationSet("Pearson 1899", ("pearson_1899/france",)),
    "breitinger_bach": EquationSet("Breitinger 1937 and Bach 1965", ("breitinger_1937/germany", "bach_1965/germany")),
    "sjovold_1990": EquationSet("Sjøvold 1990", ("sjovold_1990/worldwide",)),
    "sjovold_1990_european": EquationSet("Sjøvold 1990, Europeans", ("sjovold_1990/european",)),
    "formicola_franceschi_1996": EquationSet(
        "Formicola & Franceschi 1996", ("formicola_franceschi_1996/neolithic_europe",)
    ),
    "raxter_2008": EquationSet("Raxter et al. 2008", ("raxter_2008/egypt",)),
}
