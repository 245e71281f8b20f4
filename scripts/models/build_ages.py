"""Fit the models of children's and adults' age, and write their cards and the card for stature."""

import json
from pathlib import Path

from fieldsex.methods.age_model import adult_age, child_age
from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.published import stature_equations
from scripts.models.fit_adult_age import fit_adult_age
from scripts.models.fit_child_age import fit_child_age
from scripts.models.sources import find_data_folder
from scripts.validation.age_accuracy import validate_adult_age, validate_child_age

_STATURE_CARD = Card(
    stature_equations.MODEL,
    "Stature from the long bones",
    "Pearson 1899, Breitinger 1937, Trotter & Gleser 1952, Bach 1965, Sjøvold 1990, Formicola & Franceschi 1996, "
    "Raxter et al. 2008 and Ruff et al. 2012. The coefficients were read in the R package statuAAR, not in the "
    "original papers.",
    "Nothing is fitted here. The equations of Trotter & Gleser, Breitinger and Bach reproduce their look-up tables "
    "within 3 mm.",
    {},
    "For adults' unburnt bones only. The authors' standard errors are not available. Every interval rests on the "
    "errors of Ruff's equations on three series of known stature: an SD of 42 mm from the femur, 50 from the "
    "humerus and 56 from the radius. We assume 50 for the tibia and fibula, and 56 for the ulna. Other equations, "
    "and people of other proportions, may err more. Ruff's tibia equations differ between northern and southern "
    "Europe: unless a site chooses one, the tibia is used only when it is the sole bone, with the mean of the two.",
)


def build(folder: Path) -> None:
    data = find_data_folder()
    children, adults = validate_child_age(data), validate_adult_age(data)
    child_card = Card(
        child_age.MODEL,
        "The age of a non-adult, from bone size, tooth formation and fusion",
        "Subadult Virtual Anthropology Database, Stull & Corron 2022, doi:10.3390/forensicsci2010003; Fazekas & Kósa "
        "1978; milk teeth from Moorrees et al. 1963, read in a copy",
        "1,317 modern people from the United States, aged 0 to 21 and scanned by CT, and 138 Hungarian fetuses whose "
        "ages probably came from their body length",
        {f"Held-out children, {name}": children[name]["all"] for name in ("femur", "teeth", "fusion", "everything")},
        "It has not been tested on excavated children of known age. Their bones are taken to be 7% shorter unless the "
        "region is modern. Fusion ages are modern, so excavated adolescents may be older than stated. Milk teeth are "
        "untested.",
    )
    adult_card = Card(
        adult_age.MODEL,
        "The age of an adult, from the pubic symphysis, the auricular surface, the clavicle and the Coimbra traits",
        "Navega, Costa & Cunha 2022, doi:10.3390/biology11040532; "
        "Buckberry & Chamberlain 2002, doi:10.1002/ajpa.10130. "
        "Suchey-Brooks 1990, Lovejoy et al. 1985, Osborne et al. 2004 and Langley-Shirley & Jantz 2010 were read in "
        "copies, not in the originals",
        "500 adults from Coimbra and 180 from Spitalfields, all of recorded age",
        {f"Five folds, {name}": adults[name]["all"] for name in ("all 64", "any 10", "auricular scores")},
        "Every age from 15 to 85 is taken as equally likely beforehand, and greater ages as less so. The phases of "
        "Suchey-Brooks, Lovejoy and the clavicle are fitted to published figures, and have not been tested on people. "
        "Joints and muscle attachments also change with workload.",
    )
    for card, model in ((child_card, fit_child_age(data)), (adult_card, fit_adult_age(data))):
        write_model(card, {f"{card.name}.json": json.dumps(model.to_json(), allow_nan=False).encode() + b"\n"}, folder)
    write_model(_STATURE_CARD, {}, folder)
