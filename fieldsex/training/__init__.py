"""Fitting, cross-validating and exporting models."""
