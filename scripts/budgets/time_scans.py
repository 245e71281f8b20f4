"""From a mesh file to a sex, on simulated femora."""

from pathlib import Path

import numpy as np

import fieldsex
from scripts.budgets import Timing, time_call, time_command
from scripts.simulated_bones import build_femur, save_mesh


def run_timings(scratch: Path, scale: int) -> list[Timing]:
    def to_sex(path: Path) -> None:
        (result,) = fieldsex.assess([fieldsex.Burial("1", (fieldsex.measure(path),))])
        assert result.estimates

    def warm(work: str, budget: float | None, path: Path) -> Timing:
        to_sex(path)
        return time_call(f"Mesh to sex, warm: {work}", budget, lambda: to_sex(path))

    folder = scratch / "scans"
    folder.mkdir()
    for number, length in enumerate(np.linspace(400, 480, 10 * scale)):
        usual = save_mesh(folder / f"{number}_femur.ply", build_femur(length, 36_000))
    size = f"a folder of {10 * scale} meshes of 36,000 triangles"
    batch = [time_command(f"Sex {size}", None, "sex", folder, "--json")]
    batch += [
        time_command(f"Measure {size}", None, "measure", folder, repeats=1),
        time_call(f"Measure {size}", None, lambda: list(map(fieldsex.measure, folder.iterdir())), repeats=1),
    ]
    if scale > 1:
        return batch
    large = save_mesh(scratch / "large.obj", build_femur(triangles=570_000))
    size = f"570,000 triangles, {large.stat().st_size / 1e6:.0f} MB OBJ"
    return [
        warm("36,000 triangles, PLY", 0.05, usual),
        warm("36,000 triangles, STL", 0.05, save_mesh(scratch / "usual.stl", build_femur(triangles=36_000))),
        warm("36,000 triangles, OBJ", 0.05, save_mesh(scratch / "usual.obj", build_femur(triangles=36_000))),
        warm(size, 0.42, large),
        time_command("Sex one mesh of 36,000 triangles", None, "sex", usual, "--json"),
        time_command(f"Sex one mesh of {size}", None, "sex", large, "--json"),
        *batch,
    ]
