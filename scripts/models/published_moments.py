"""Means and SDs from the papers: those of calcined bone, and those of the patella's facets."""

from dataclasses import replace

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.published.tables import load_published_table
from fieldsex.training.moments import Moments


def load_cremation_moments() -> Moments:
    """Return CRISP's 19 traits, with patella height and width labelled as by Cavazzuti, who measured the bones."""
    crisp = {key: dict(row) for key, row in load_published_table("crisp").rows.items()}
    cavazzuti = load_published_table("cavazzuti").rows
    crisp["patella_height"], crisp["patella_width"] = crisp["patella_width"], crisp["patella_height"]
    for key, row in crisp.items():
        row.update({n: row[n] or cavazzuti[key][n] for n in ("female_n", "male_n")})
    return _convert_to_log_moments(crisp)


def add_patella_facets(reference: Reference) -> Reference:
    """Join on the facet measurements, which follow height, width and thickness as they do in the patella paper."""
    paper = load_published_table("patella_moments")
    rows = paper.rows
    moments = _convert_to_log_moments(rows)
    sd = np.sqrt(moments.variance.mean(axis=0))
    covariance = paper.numbers(*(f"r_{key}" for key in rows)).T * np.outer(sd, sd)
    known = np.array([key in reference.keys for key in rows])
    slope = np.linalg.solve(covariance[np.ix_(known, known)], covariance[np.ix_(known, ~known)]).T
    rest = covariance[np.ix_(~known, ~known)] - slope @ covariance[np.ix_(known, ~known)]
    women, men = moments.mean[:, ~known] - moments.mean[:, known] @ slope.T

    k, unchanged = len(reference.keys), np.eye(len(reference.keys))
    extend = np.vstack(
        [unchanged, slope @ unchanged[[reference.keys.index(key) for key in np.array(list(rows))[known]]]]
    )
    parts = {"within": 0.75, "side": 0.25, "between": 0.15, "between_in_region": 0.15}  # shares of `rest`
    return replace(
        reference,
        keys=reference.keys + tuple(key for key in rows if key not in reference.keys),
        mean=extend @ reference.mean + np.pad((men + women) / 2, (k, 0)),
        difference=extend @ reference.difference + np.pad(men - women, (k, 0)),
        asymmetry=extend @ reference.asymmetry,
        regions={region: extend @ offset for region, offset in reference.regions.items()},
        **{
            part: extend @ getattr(reference, part) @ extend.T + np.pad(share * rest, (k, 0))
            for part, share in parts.items()
        },
    )


def _convert_to_log_moments(rows: dict[str, dict[str, str]]) -> Moments:
    mean, sd, n = (
        np.array([[float(row.get(f"{sex}_{figure}", "nan")) for row in rows.values()] for sex in ("female", "male")])
        for figure in ("mean", "sd", "n")
    )
    logged = np.array([row.get("scale") == "log" for row in rows.values()])
    variance = np.where(logged, sd**2, np.log1p((sd / mean) ** 2))
    return Moments(tuple(rows), np.where(logged, mean, np.log(mean) - variance / 2), variance, n)
