import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_manager.acts import ACT_TYPES, NULL, Act, Item, format_acts, nbest, parse_acts, ranked
from dialog_manager.errors import ActError, DialogManagerError, LimitError


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("inform(food=thai,area!=north)", [Item("food", "thai"), Item("area", "north", "!=")]),
        (" Inform ( stars >= 3 , phone ) ", [Item("stars", "3", ">="), Item("phone")]),
        ('inform(addr="1, Mill (old) Road|x")', [Item("addr", "1, Mill (old) Road|x")]),
        (
            "inform(name=King's Table,food='fast food')",
            [Item("name", "King's Table"), Item("food", "fast food")],
        ),
        ("inform(=dontcare)", [Item("", "dontcare")]),
        ("inform(this=dontcare)", [Item("", "dontcare")]),
    ],
)
def test_notation_is_read(text, items):
    assert parse_acts(text) == (Act("inform", tuple(items)),)


def test_names_are_quoted_and_plain_values_are_not():
    text = 'inform(name="Sakura",food=fast food)|inform(name=none,name!="Sprout")|reqmore()'
    assert format_acts(parse_acts(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inform(food=thai", r"expected ',' or '\)' at column 17"),
        ("inform(food=)", "expected a value after '=' at column 13"),
        ("infrom(food=thai)", "unknown act type 'infrom' at column 1"),
        ('inform(name="x)', "quote is not closed"),
        ("hello() bye()", r"expected '\|'"),
        ("thai", "expected an act"),
    ],
)
def test_malformed_act_names_place_and_cause(text, message):
    with pytest.raises(ActError, match=message):
        parse_acts(text)


slots = st.text(min_size=1).filter(lambda slot: slot != "this")
items = st.builds(Item, slots) | st.builds(Item, slots, st.text(), st.sampled_from(["=", "!=", "<", ">="]))
acts = st.builds(Act, st.sampled_from(sorted(ACT_TYPES)), st.lists(items, max_size=3).map(tuple))


@settings(derandomize=True)
@given(st.lists(acts, min_size=1, max_size=3).map(tuple))
def test_printing_then_parsing_gives_the_same_acts(original):
    assert parse_acts(format_acts(original)) == original


@settings(derandomize=True, max_examples=300)
@given(st.text(alphabet="a()=!<,|\"' \\"))
def test_any_text_gives_acts_or_our_error(text):
    try:
        assert parse_acts("inform(" + text)[0].type == "inform"
    except DialogManagerError as error:
        assert "column" in str(error)


def test_lists_are_merged_sorted_and_rescaled():
    assert ranked([("b", 0.5), ("a", 0.5), ("a", 1.0)]) == [("a", 0.75), ("b", 0.25)]
    assert ranked([("a", 0.2), ("b", 0.3)]) == [("b", 0.3), ("a", 0.2)]
    assert ranked([("a", 1e308), ("b", 1e308)]) == [("a", 0.5), ("b", 0.5)]


def test_log_scores_become_probabilities():
    assert dict(ranked([("a", math.log(0.2))], "log")) == pytest.approx({"a": 0.2})
    assert dict(ranked([("a", 900.0), ("b", 900.0)], "log")) == pytest.approx({"a": 0.5, "b": 0.5})


def test_unscored_entries_share_the_rest_by_rank():
    assert dict(ranked([("a", None), ("b", None)])) == pytest.approx({"a": 2 / 3, "b": 1 / 3})
    assert dict(ranked([("a", 0.7), ("b", None), ("c", None)])) == pytest.approx(
        {"a": 0.7, "b": 0.2, "c": 0.1}
    )


@pytest.mark.parametrize("score", [math.nan, math.inf, -0.1])
def test_impossible_scores_are_refused(score):
    with pytest.raises(ActError, match="a score is"):
        ranked([("a", score)])


def test_empty_act_is_null_and_long_lists_are_refused():
    assert nbest([("", 1.0)])[0].acts == NULL
    with pytest.raises(LimitError):
        nbest([("hello()", 0.0)] * 201)
