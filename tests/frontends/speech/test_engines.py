import importlib.util
import re
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from dialog_manager import DialogManagerError
from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.speech.audio import MAX_SECONDS, RATE, Audio
from dialog_manager.frontends.speech.engines import find_recogniser, find_synthesiser
from dialog_manager.frontends.speech.listening import PAUSE_SECONDS, Listener
from dialog_manager.frontends.speech.whisper import Whisper
from dialog_manager.frontends.speech.whisper_network import Hypothesis
from dialog_manager.importing.folder import make_domain

SENTENCE = "a cheap hotel near the museum"


def hiss(seconds, level=0.01):
    return np.random.default_rng(0).normal(0, level, int(RATE * seconds)).astype(np.float32)


@pytest.mark.parametrize(
    ("rate", "words"), [(8000, "cheap hotel museum"), (22050, "cheap hotel near museum")]
)
def test_a_list_is_distinct_sorted_and_leaves_room_for_doubt(whisper, espeak, rate, words):
    """Over a telephone, espeak's "near" is too like "here"."""
    texts, scores = zip(*whisper.recognise(espeak.speak(SENTENCE).at(rate)))
    assert set(words.split()) <= set(re.findall(r"\w+", texts[0])) and len(set(texts)) == len(texts)
    assert list(scores) == sorted(scores, reverse=True) and sum(scores) < 1


def test_hints_steer_the_spelling_of_a_name(whisper, espeak):
    said = espeak.speak("Tell me about Catherine Street.")
    assert "Kathryn" in whisper.recognise(said, ["Kathryn Street"])[0][0]
    assert "Kathryn" not in whisper.recognise(said)[0][0]


def test_the_domains_words_win_among_texts_that_sound_alike(whisper):
    found = [
        Hypothesis("tie food", -1.0, 2),
        Hypothesis("Thai food.", -1.5, 3),
        Hypothesis("thai food", -3, 2),
    ]
    assert [text for text, _ in whisper.rescored(found)] == ["Thai food.", "tie food"]
    assert whisper.vocabulary.score("thai thai thai thai") == whisper.vocabulary.score("thai") > 0


def test_a_phrase_that_is_rightly_said_twice_counts_twice(whisper):
    score = whisper.vocabulary.score
    assert score("the phone number or another phone number") > score(
        "the phone number or another phone lumber"
    )


def test_an_expected_answer_wins_among_words_that_sound_alike(whisper):
    found = [Hypothesis("Now.", -1.0, 2), Hypothesis("No.", -2.0, 2)]
    assert [whisper.rescored(found, hints)[0][0] for hints in ((), ("yes", "no"))] == ["Now.", "No."]


def test_a_lone_word_is_heard_once(whisper, espeak):
    for word in ("hotel", "expensive"):
        assert whisper.recognise(espeak.speak(word))[0][0].lower().strip(".,") == word


def test_a_name_for_which_the_prompt_has_no_room_is_heard_again(whisper, espeak, tmp_path):
    names = [*(f"Shop {number}" for number in range(200)), "Kathryn Grille"]
    (tmp_path / "shops.csv").write_text("\n".join(["name", *names]))
    make_domain(tmp_path / "shops.csv", tmp_path)
    said = espeak.speak("Tell me about Catherine Grill.")
    assert "Kathryn Grille" in Whisper(Domain.load(tmp_path)).recognise(said)[0][0]


def test_a_sound_that_whisper_names_is_nothing(whisper):
    assert whisper.rescored([Hypothesis("[MUSIC]", -0.5, 3), Hypothesis("bye", -4, 1)]) == []


@pytest.mark.parametrize(("level", "seconds"), [(0, 0), (0, 1), (0.2, 0.01), (0.2, 3)])
def test_silence_and_hiss_give_no_words(whisper, level, seconds):
    assert whisper.recognise(Audio(hiss(seconds, level))) == []


def test_orders_in_human_voices_are_heard_in_a_kitchen(corpora, monkeypatch, tmp_path):
    """The short version of `benchmarks.audio`."""
    from benchmarks import audio, recordings

    if not (corpora / "coffee").is_dir():
        pytest.skip("the corpora have no coffee orders")
    monkeypatch.setattr(recordings, "CACHE", tmp_path)
    trial, orders = (
        audio.Trial(audio.MODEL),
        [each for each in recordings.orders() if not each.is_set_aside][:4],
    )
    lists = (trial.heard(recordings.recorded(order, "kitchen", 12), trial.hints)[0] for order in orders)
    assert (
        sum(audio.is_right(order, trial.manager.session().hear(heard)) for order, heard in zip(orders, lists))
        >= 3
    )


def listened(sound, rate=RATE):
    """The seconds at which each utterance ended, and those that it lasted."""
    measuring = SimpleNamespace(recognise=lambda audio, hints: audio.seconds)
    samples, block = Audio(sound).at(rate).samples, rate // 50
    with closing(Listener(measuring, rate)) as listener:
        fed = ((at, listener.feed(samples[at : at + block])) for at in range(0, len(samples), block))
        return [(at / rate, result.result()) for at, results in fed for result in results]


@pytest.fixture(scope="module")
def words(espeak):
    samples = espeak.speak(SENTENCE).at(RATE).samples
    return samples[: np.flatnonzero(np.abs(samples) > 0.01)[-1]]


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
def test_an_utterance_ends_at_a_pause_and_not_at_a_breath(words, rate):
    sound = np.concatenate([hiss(2), words, hiss(0.45), words, hiss(2), words, hiss(1.2)])
    (ended, long), (_, short) = listened(sound, rate)
    length = len(words) / RATE
    assert PAUSE_SECONDS < ended - (2.45 + 2 * length) < PAUSE_SECONDS + 0.5
    assert 2 * length + 0.45 < long < 2 * length + 1.45 and length < short < length + 1


def test_recognition_starts_before_the_pause_is_over(words):
    started = threading.Event()
    with closing(Listener(SimpleNamespace(recognise=lambda audio, hints: started.set()))) as listener:
        assert listener.feed(np.concatenate([words, hiss(PAUSE_SECONDS + 0.05)])) == []
        assert started.wait(60)


def test_a_caller_who_never_pauses_is_heard_in_parts(words):
    (_, first), _ = listened(np.concatenate([np.resize(words, (MAX_SECONDS + 3) * RATE), hiss(1.2)]))
    assert MAX_SECONDS - 1 < first <= MAX_SECONDS


def test_a_clatter_is_no_utterance():
    clatter = hiss(0.5, 0.5) * np.exp(-np.arange(RATE // 2) / 400, dtype=np.float32)
    assert listened(np.tile(clatter, 20) + hiss(10)) == []


def test_text_is_never_an_option_or_a_command_to_espeak(espeak):
    assert espeak.speak("--version").seconds > 0.3
    assert espeak.speak("[[hello]]").pcm() == espeak.speak("hello").pcm()


def test_an_unknown_name_gets_the_choices(town, espeak):
    with pytest.raises(DialogManagerError, match="give whisper or module:attribute"):
        find_recogniser("pocketsphinx", town)
    with pytest.raises(DialogManagerError, match="--voices"):
        find_synthesiser("espeak:nobody")


def test_a_damaged_model_and_code_that_is_no_engine_are_named(town, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("a pointer to a file that was never fetched")
    with pytest.raises(DialogManagerError, match="cannot read the Whisper model in"):
        find_recogniser(f"whisper:{tmp_path}", town)
    with pytest.raises(DialogManagerError, match="takes no argument"):
        find_synthesiser("examples.own_user:Deaf")
    with pytest.raises(DialogManagerError, match="is not a recogniser: it has no method 'recognise'"):
        find_recogniser("examples.own_user:Hasty", town)


@pytest.mark.skipif(not importlib.util.find_spec("piper"), reason="piper is not installed")
def test_piper_is_understood(whisper):
    assert "hotel near the museum" in whisper.recognise(find_synthesiser("piper").speak(SENTENCE))[0][0]
