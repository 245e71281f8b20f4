"""Refit the shipped models, seeded, and write their cards. Needs FIELDSEX_REFERENCE_DATA and the `train` extra."""

import argparse
from importlib import import_module

from fieldsex.methods.cards import SHIPPED_MODELS

# In this order: the commingling threshold and the model of children rest on the references.
PARTS = ("references", "traits", "commingling", "children", "ages", "citations", "ensemble", "stack", "shapes")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    for part in parser.parse_args().parts:
        print(part, flush=True)
        import_module(f"scripts.models.build_{part}").build(SHIPPED_MODELS)
