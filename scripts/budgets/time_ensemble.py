"""The published methods and `evaluate`, on simulated people."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.published import section_values as sections
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Readings
from fieldsex.methods.registry import run_methods
from fieldsex.methods.sex import patella_stack
from scripts.budgets import Timing, time_call, time_command


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    rng, count = np.random.default_rng(0), 250 * scale
    male = np.arange(count) % 2
    keys, bones = [], []
    for fences in map(sections.load_fences, LONG_BONES):
        mean, sd = fences.numbers("mean", "sd")
        keys += fences.names
        bones.append(mean * np.exp(sd / mean * rng.normal(rng.normal(male - 0.5, 0.5)[:, None], 0.2, (count, 31))))
    readings = Readings.from_table(keys, np.hstack(bones))

    def ensemble() -> None:
        run_methods(readings, "unburnt", [0.65] * count)

    ensemble()
    yield time_call(f"Long-bone ensemble, {4 * count:,} bones, warm", 0.0005 * 4 * count, ensemble)

    means = load_published_table("patella_moments").only(patella_stack.KEYS).numbers("female_mean", "male_mean")
    patellae = means[male] * rng.normal(rng.normal(1, 0.05, (count, 1)), 0.04, (count, 3))
    known = _write_table(scratch / "known.csv", patella_stack.KEYS, patellae)
    yield time_command(f"Evaluate {count:,} people, to PDF", None, "evaluate", known, "-o", scratch / "known.pdf")
    yield time_command(f"Evaluate {count:,} people, with --compare", None, "evaluate", known, "--compare", repeats=1)
    if scale == 1:
        few = _write_table(scratch / "few.csv", [*patella_stack.KEYS, *keys], np.hstack([patellae, *bones])[:20])
        yield time_command("Sex 20 people, with all five ONNX graphs", 0.8, "sex", few, "--json")


def _write_table(path: Path, keys: list[str] | tuple[str, ...], values: np.ndarray) -> Path:
    lines = (f"{n},unburnt,{'FM'[n % 2]}," + ",".join(f"{v:.6g}" for v in row) for n, row in enumerate(values))
    path.write_text("\n".join(["burial,condition,sex," + ",".join(keys), *lines]), encoding="utf-8")
    return path
