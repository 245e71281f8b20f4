"""Burials in, assessments out."""

from fieldsex.assessment.explanation import explain, find_curve
from fieldsex.assessment.findings import Findings, assess

__all__ = ["Findings", "assess", "find_curve", "explain"]
