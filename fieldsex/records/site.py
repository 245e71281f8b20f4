"""A site and its settings. Each field is declared here and nowhere else: see `fields`."""

import math
from dataclasses import field
from typing import Annotated, ClassVar

from fieldsex.anatomy import REGIONS
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.frozen import frozen_dataclass
from fieldsex.records.fields import Field, RecordKind
from fieldsex.records.scales import LABEL, TEXT, YES_NO, Categories, Share, Suggestions


@frozen_dataclass
class Site:
    """A site, with the settings under which its people are estimated."""

    KIND: ClassVar = RecordKind("site")

    code: Annotated[str, Field(LABEL, column="site", headers=("site", "cemetery", "fundort", "sito"))] = ""
    name: Annotated[str, Field(TEXT, column="site_name")] = ""
    season: Annotated[str, Field(TEXT, column="site_season")] = ""
    period: Annotated[str, Field(TEXT, column="site_period")] = ""
    region: Annotated[
        str,
        Field(
            Suggestions(REGIONS),
            column="site_region",
            help="People of this region as the reference for unburnt bone. Blank is worldwide.",
        ),
    ] = ""
    threshold: Annotated[
        float,
        Field(
            Share(least=0.5, most=math.nextafter(1, 0)),
            column="site_threshold",
            hint="0.5 to 0.99",
            help="The lowest probability that names a sex.",
        ),
    ] = 0.65
    prior_male: Annotated[
        float,
        Field(
            Share(least=math.nextafter(0, 1), most=math.nextafter(1, 0)),
            label="Expected share of men",
            column="site_prior_male",
            hint="0.5 unless there is a reason",
            help="For a group of one sex, type 0.95 for men, as in a war grave, or 0.05 for women, as in a convent.",
        ),
    ] = 0.5
    calibrated: Annotated[
        bool,
        Field(
            YES_NO,
            label="Calibrate",
            column="site_calibrate",
            help="Fits the reference to the size of this site's own people.",
        ),
    ] = True
    reference: Annotated[
        str,
        Field(
            TEXT,
            label="Own reference",
            column="site_reference",
            help="A folder that `fieldsex train` wrote. Blank uses the references that come with fieldsex.",
        ),
    ] = ""
    author: Annotated[str, Field(TEXT, column="site_author", help="The catalogue's title page names them.")] = ""
    stature_equations: Annotated[
        str,
        Field(
            Suggestions(tuple(EQUATION_SETS)),
            column="site_stature_equations",
            help="Blank is Ruff et al. 2012, or Trotter and Gleser where the region is modern.",
        ),
    ] = ""
    age_classes: Annotated[
        str,
        Field(
            Categories(("Buikstra and Ubelaker", "Martin")),
            column="site_age_classes",
            help="The classes by which the catalogue counts ages.",
        ),
    ] = "Buikstra and Ubelaker"
    unsettled: tuple[str, ...] = field(default=(), compare=False)  # a sentence for each setting that is in conflict
