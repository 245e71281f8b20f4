"""Results as plain data, one entry for each estimate. JSON and `Findings.to_frame` both take their fields from here."""

from typing import Any

from fieldsex.results import Assessment, Estimate, Flag, PartialEstimate

Entry = dict[str, Any]


def build_entry(assessment: Assessment, estimate: Estimate) -> Entry:
    """A blank `individual` stands for the burial's unassigned fragments. Dismissed flags are left out."""
    return {
        "site": assessment.burial.site.code,
        "burial": assessment.burial.label,
        "individual": estimate.individual,
        "final_sex": estimate.final_sex,
        "final_sex_basis": estimate.final_sex_basis,
        "age_estimate": estimate.age_estimate.to_json() if estimate.age_estimate else None,
        "stature_cm": estimate.stature_cm.to_json() if estimate.stature_cm else None,
        "sex": estimate.sex,
        "p_male": estimate.p_male,
        "evidence": [{"name": line.name, "p_male": line.p_male} for line in estimate.evidence],
        "method": estimate.method,
        "condition": estimate.condition,
        "n_measurements": estimate.n_measurements,
        "mni": assessment.mni,
        "flags": [_build_flag_entry(flag) for flag in assessment.list_open_flags(estimate)] if assessment.flags else [],
        "published": {
            name: {"p_male": result.p_male, "sex": result.sex, **result.details}
            for name, result in estimate.published.items()
        },
        "parts": [_build_part_entry(part) for part in estimate.parts],
        "notes": list(estimate.notes),
        "calibrated": estimate.calibrated,
    }


def _build_flag_entry(flag: Flag) -> Entry:
    return {"kind": flag.kind, "message": flag.message}


def _build_part_entry(part: PartialEstimate) -> Entry:
    return {"name": part.name, "condition": part.condition, "sex": part.sex, "p_male": part.p_male}
