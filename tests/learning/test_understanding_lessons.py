"""What training makes of labelled turns. The fitting itself needs torch, and is not run here."""

from itertools import islice
from pathlib import Path

from dialog_manager.acts import GREETING, parse_acts
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.candidates import Role
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.gathering import stated
from dialog_manager.language.understanding.network import shapes, shipped
from dialog_manager.learning.understanding import composing
from dialog_manager.learning.understanding.examples import Example, labels
from dialog_manager.learning.understanding.tables import Tables


def test_acts_give_each_candidate_its_role_and_mark_the_unmet_words(town):
    text = "my aunt likes Thai but I want a kosher bar, not in the north"
    acts = parse_acts("inform(type=bar,area!=north)|unknown(=kosher)")
    (case,) = Understanding(town).cases(text, Expectation.of(GREETING))
    found = labels(Example("town", GREETING, text, acts, foreign=False), case)
    roles = {each.text: role for each, role in zip(case.candidates, found.roles) if each.kind == "value"}
    assert roles == {"thai": Role.IDLE, "bar": Role.WANTED, "north": Role.REFUSED}
    assert [word for word, unmet in zip(case.utterance.words, found.unmet) if unmet] == ["kosher"]


def test_made_up_turns_want_only_what_their_table_has(corpora, tmp_path):
    tables = Tables(corpora, Path(__file__).parents[1] / "conversations/tables", tmp_path)
    for example in islice(composing.examples(corpora, tables), 1000):
        assert not set("{}|\0") & set(example.text)
        for act, item in stated(example.acts):
            if act == "inform" and item.value != "dontcare":
                assert tables[example.table].position(item.slot, item.value) is not None, example


def test_the_shipped_weights_fit_the_network():
    model = shipped()
    found = [{name: weights[name].shape for name in shapes(0)} for weights in model.members]
    assert found == [shapes(len(model.vocabulary))] * 2
