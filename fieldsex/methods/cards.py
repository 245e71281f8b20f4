"""Model cards: what each model was fitted to, how well it did, and the checksums of its files."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from fieldsex.errors import FieldsexError
from fieldsex.files import find_bundled_folder, write_atomically

SHIPPED_MODELS = find_bundled_folder("models_onnx")


@dataclass(frozen=True)
class Card:
    """What is known of a model. `accuracy` maps the description of each check to its figures, as shares from 0 to 1."""

    name: str
    title: str
    source: str
    sample: str
    accuracy: dict[str, dict[str, Any]]
    limits: str = ""
    checksums: dict[str, str] = field(default_factory=dict)


def read_card(name: str, folder: Path = SHIPPED_MODELS) -> Card:
    """Read the card of the model with this name."""
    path = folder / f"{name}.card.json"
    try:
        return Card(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise _damaged_file_error(path) from error


def list_cards(folder: Path = SHIPPED_MODELS) -> list[str]:
    """Return the names of the models in a folder."""
    return sorted(path.name.removesuffix(".card.json") for path in folder.glob("*.card.json"))


def read_model_file(name: str, file: str, folder: Path = SHIPPED_MODELS) -> bytes:
    """Read one of a model's files, and check it against the checksum on its card."""
    expected = read_card(name, folder).checksums.get(file)
    try:
        content = (folder / file).read_bytes()
    except OSError as error:
        raise _damaged_file_error(folder / file) from error
    if hashlib.sha256(content).hexdigest() != expected:
        raise _damaged_file_error(folder / file)
    return content


def write_model(card: Card, files: Mapping[str, bytes], folder: Path = SHIPPED_MODELS) -> None:
    """Write a model's files and its card, with their checksums."""
    checksums = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    text = json.dumps(asdict(card) | {"checksums": checksums}, indent=1, ensure_ascii=False) + "\n"
    for file, content in {**files, f"{card.name}.card.json": text.encode()}.items():
        with write_atomically(folder / file) as scratch:
            scratch.write_bytes(content)


def _damaged_file_error(path: Path) -> FieldsexError:
    return FieldsexError(
        f"The model file {path} is missing or does not match its card.",
        "Install fieldsex again or, for a reference of your own, run `fieldsex train` again.",
    )
