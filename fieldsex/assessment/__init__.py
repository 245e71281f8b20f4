"""Assess burials: count their people, check their values and estimate each person's sex."""

from fieldsex.assessment.explanation import explain, find_curve
from fieldsex.assessment.findings import Findings, assess

__all__ = ["Findings", "assess", "find_curve", "explain"]
