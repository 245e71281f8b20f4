import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data. With the variable set, a missing file fails the test."""
    if not os.environ.get("FIELDSEX_REFERENCE_DATA"):
        pytest.skip("FIELDSEX_REFERENCE_DATA is not set: see docs/data.md")
    return Path(os.environ["FIELDSEX_REFERENCE_DATA"])


@pytest.fixture(autouse=True)
def own_laptop(tmp_path_factory, monkeypatch):
    """Keep the laptop's identity and logs out of the real home folder."""
    monkeypatch.setenv("FIELDSEX_HOME", str(tmp_path_factory.mktemp("home")))


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Run a fieldsex command in this process."""
    from fieldsex.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
