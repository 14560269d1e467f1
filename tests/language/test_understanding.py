import re
from pathlib import Path

import pytest

from benchmarks import understanding as benchmark
from dialog_manager.acts import format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import LimitError
from dialog_manager.language import english
from dialog_manager.language.understanding import MAX_TEXT_LENGTH, Understanding


def readings():
    for line in Path(__file__).with_name("readings.txt").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+)] (.+)", line):
            context = heading.groups()
        elif line and not line.startswith("#"):
            yield *context, *line.split(" => ")


@pytest.fixture(scope="module")
def understanding(town):
    return Understanding(town)


@pytest.mark.parametrize(("domain", "system", "text", "acts"), list(readings()))
def test_reading(best, domain, system, text, acts):
    assert best(domain, system, text) == acts


def scores(nbest):
    return {format_acts(hypothesis.acts): hypothesis.score for hypothesis in nbest}


def test_a_clear_sentence_is_certain_and_a_misspelt_one_is_not(understanding):
    assert scores(understanding.text("italian")) == {"inform(food=italian)": 1.0}
    assert 0.5 < scores(understanding.text("itallian"))["inform(food=italian)"] < 1


def test_a_value_of_two_slots_is_shared_between_them(flats):
    heard = scores(Understanding(flats).text("Leeds"))
    assert 0 < heard["inform(city=Leeds)"] < 0.9
    assert 0 < heard["inform(workcity=Leeds)"] < 0.9


def test_recognised_texts_that_mean_the_same_add_up_and_missing_mass_stays_missing(understanding):
    heard = understanding.asr([("in the south", 0.35), ("in the north", 0.3), ("the north", 0.2)])
    assert list(scores(heard).items()) == [("inform(area=north)", 0.5), ("inform(area=south)", 0.35)]
    assert understanding.asr([]) == ()


def test_text_past_the_limit_is_refused(understanding):
    with pytest.raises(LimitError, match="limit is 10,000"):
        understanding.text("a" * (MAX_TEXT_LENGTH + 1))


def test_names_are_found_with_a_letter_missing(town, understanding):
    typed = [(name, name[:at] + name[at + 1 :]) for name in town.values("name") for at in range(len(name))]
    found = [f'name="{name}"' in format_acts(understanding.text(text)[0].acts) for name, text in typed]
    # The rest are mostly other words: "The Bass Tap", "Burger Bar".
    assert sum(found) / len(found) > 0.93


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("twenty five", "25"),
        ("two thousand five hundred and six", "2506"),
        ("5 hundred", "500"),
        ("two point seven five at some point", "2.75 at some point"),
        ("three four", "3 4"),
        ("between two and four", "between 2 and 4"),
        ("between one hundred and two hundred", "between 100 and 200"),
    ],
)
def test_number_words_become_digits(words, digits):
    assert english.tokenise(words) == digits.split()


def test_real_speech_is_read_as_the_corpus_labels_it(corpora):
    understanding = Understanding(Domain.load(corpora / "dstc3/ontology_dstc3.json"))
    examples = benchmark.dstc3_examples(corpora, "valid")
    assert (
        benchmark.f1((benchmark.items_of(understanding.text(e.text)[0].acts), e.items) for e in examples)
        >= 0.94
    )


def test_wishes_far_apart_in_a_long_text_are_read_together(understanding):
    text = "A cheap hotel. " + "We have had a long journey, and I wonder why. " * 100 + "Not in the north."
    assert scores(understanding.text(text)) == {"inform(pricerange=cheap,type=hotel,area!=north)": 1.0}
