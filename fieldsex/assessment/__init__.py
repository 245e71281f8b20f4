"""Burials in, assessments out."""

from fieldsex.assessment.explanation import curve, explain
from fieldsex.assessment.findings import Findings, assess

__all__ = ["Findings", "assess", "curve", "explain"]
