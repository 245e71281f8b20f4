"""Measure accuracy on people whom the models have not seen. `scripts/validate.py` writes the results."""
