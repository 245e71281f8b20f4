"""Published logistic equations over scores from 1 to 5, kept in trait_equations.csv."""

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Floats, Readings, sigmoid


def apply_equation(name: str, readings: Readings) -> dict[int, float]:
    """Return P(male) for each person who has all of the equation's scores, each taken as the mean of the sides."""
    row = load_published_table("trait_equations").rows[name]
    weights = {key: float(cell) for key, cell in row.items() if key in MEASUREMENT_TYPES and cell}
    total: Floats = float(row["intercept"]) + readings.table(list(weights)) @ np.array(list(weights.values()))
    people = np.flatnonzero(~np.isnan(total))
    p_male = sigmoid(total[people] if row["log_odds_of"] == "M" else -total[people])
    return dict(zip(people.tolist(), p_male.tolist(), strict=True))
