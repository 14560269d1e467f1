from functools import partial

import pytest

from dialog_manager import DialogManager
from dialog_manager.errors import ParameterError
from examples.own_policy import Careful


def test_a_part_may_be_any_callable(town):
    reply = DialogManager(town, partial(Careful)).session().act([("inform(food=thai)", 0.6)])
    assert reply.act.startswith("confirm(")


@pytest.mark.parametrize("role", ["policy", "tracker", "understander"])
@pytest.mark.parametrize(
    ("code", "cause"), [("os:getcwd", "takes the domain"), ("examples.own_user:Deaf", "has no method")]
)
def test_code_that_is_no_part_is_named(town, role, code, cause):
    with pytest.raises(ParameterError, match=f"{code} .*{cause}"):
        DialogManager(town, **{role: code})


def test_the_default_tracker_is_shown_by_its_own_name_and_naming_it_brings_no_warning(town, caplog):
    assert DialogManager(town).setup.tracker_title == "buds-plus"
    assert DialogManager(town, "nabc").setup.tracker_title == "nabc"
    DialogManager(town, tracker="buds-plus")
    assert not caplog.text
    DialogManager(town, tracker="buds")
    assert "learnt with other tracker parameters" in caplog.text
