import copy
import pickle
from dataclasses import FrozenInstanceError, field, replace

import pytest

from fieldsex.frozen import frozen_dataclass
from fieldsex.records.burial import Burial, Fragment, Measurement


@frozen_dataclass
class Sample:
    name: str
    size: int = 3
    notes: list = field(default_factory=list)


def test_defaults_and_factories_work_as_in_any_dataclass():
    assert Sample("a") == Sample(name="a", size=3, notes=[])
    assert Sample("a").notes is not Sample("a").notes
    with pytest.raises(TypeError, match=r"Sample.__init__\(\) missing .* 'name'"):
        Sample()


def test_a_record_is_frozen_and_can_be_replaced_hashed_copied_and_pickled():
    burial = Burial("7", (Fragment("radius", "left", (Measurement("radius_head_max", 19.8),)),))
    assert type(burial) is Burial
    with pytest.raises(FrozenInstanceError):
        burial.label = "8"
    assert replace(burial, label="8").fragments == burial.fragments
    assert {burial, copy.deepcopy(burial), pickle.loads(pickle.dumps(burial))} == {burial}
