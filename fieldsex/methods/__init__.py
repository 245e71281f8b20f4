"""The ways to estimate something about a person, and the models behind them."""
