import pickle

from fieldsex.messages import flag_sentences
from tests.builders import bone, grave, only


def test_a_flag_has_a_code_and_parameters_and_is_still_a_string():
    (flag,) = pickle.loads(pickle.dumps(only(grave(bone("femur_head_diameter", 445.0))).flags))
    assert (flag.kind, flag.kind.leaves_value_out) == ("implausible", True)
    assert flag.message.code == flag_sentences.implausible_value.code
    assert flag.message.parameters["hint"].parameters == {"meant": 44.5}
    assert "Did you mean 44.5?" in flag.message


def test_a_flags_identity_does_not_follow_its_sentence():
    burial = grave(bone("femur_head_diameter", 45.0, "left"), bone("femur_head_diameter", 41.0, "left"))
    (first,), (second,) = (only(burial, prior_male=prior).flags for prior in (0.3, 0.7))
    assert first.message != second.message
    assert first.identity == second.identity
