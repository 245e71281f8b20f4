"""The ways to estimate something about a person, and the models behind them."""

# The fieldsex model gives the headline estimate. It is not in the registry, because it works on whole sites.
HEADLINE_METHOD, HEADLINE_TITLE = "fieldsex", "fieldsex model"
