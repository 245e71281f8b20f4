from dataclasses import replace

import pytest

from fieldsex.editing.entry_line import parse_line
from fieldsex.records.burial import Burial


@pytest.fixture(scope="session")
def typed():
    def typed(*lines, rite="cremation"):
        """The burial after these entries, with fragments numbered A1, A2, …"""
        burial = Burial("1", rite=rite)
        for line in lines:
            burial = parse_line(line, burial).burial
            numbered = (replace(f, number=f.number or f"A{n}") for n, f in enumerate(burial.fragments, 1))
            burial = replace(burial, fragments=tuple(numbered))
        return burial

    return typed
