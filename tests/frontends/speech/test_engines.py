import importlib.util
import itertools
import math

import numpy as np
import pocketsphinx
import pytest

from benchmarks.audio import PASSINGS, Trial, held_out
from benchmarks.recordings import Recordings
from dialog_manager import DialogManager, DialogManagerError, compiled
from dialog_manager.frontends.speech import lattice, ngrams
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.engines import find_recogniser, find_synthesiser
from dialog_manager.frontends.speech.espeak import pronounce

SENTENCE = "a cheap hotel near the museum"


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason=f"{module} is not installed")


def test_the_language_model_sums_to_one_as_pocketsphinx_reads_it(tmp_path):
    counts = ngrams.count(["a cheap hotel", "a cheap bar please", "a bar"])
    general = {("the",): 0.3, ("a",): 0.2, ("a", "the"): 0.1, ("the", "a"): 0.1}
    (path := tmp_path / "lm").write_text("\n".join(ngrams.arpa(counts, general)))
    model, words = (
        pocketsphinx.NGramModel.readfile(str(path)),
        ["a", "cheap", "hotel", "bar", "please", "the"],
    )
    for history in itertools.product(words, [*words, "<s>"]):
        total = sum(math.exp(lattice.UNIT * model.prob([word, *history])) for word in [*words, "</s>"])
        assert total == pytest.approx(1, abs=0.01)


def test_the_best_texts_of_a_lattice_are_those_of_brute_force():
    chance = np.random.default_rng(0)
    layers = [["<s>"], ["a", "the", "<sil>"], ["bar", "bar(2)", "park"], ["please", "<sil>"], ["</s>"]]
    nodes = list(enumerate((word, 10 * at) for at, layer in enumerate(layers) for word in layer))
    by_layer = [[node for node, (_, start) in nodes if start == 10 * at] for at in range(len(layers))]
    pairs = (pair for a, b in itertools.pairwise(by_layer) for pair in itertools.product(a, b))
    edges = {pair: -int(chance.integers(200_000)) for pair in pairs}
    lines = ["Nodes", *(f"{node} {word} {start}" for node, (word, start) in nodes), "Initial 0"]
    lines += [f"Final {len(nodes) - 1}", "Edges", *(f"{a} {b} {score}" for (a, b), score in edges.items())]

    def language(gram):
        return -len("".join(gram)) / 10

    expected = {}
    for path in itertools.product(*by_layer):
        words = [word.partition("(")[0] for node in path if (word := nodes[node][1][0]) != "<sil>"]
        score = lattice.UNIT * sum(edges[pair] for pair in itertools.pairwise(path))
        score += sum(9.5 * language(words[max(0, at - 2) : at + 1]) for at in range(1, len(words)))
        text = " ".join(words[1:-1])
        expected[text] = max(expected.get(text, -math.inf), score + math.log(0.65) * (len(words) - 2))
    peak = max(expected.values())
    found = lattice.best_texts("\n".join(lines), language, 20)
    assert dict(found) == pytest.approx({text: score - peak for text, score in expected.items()})


def test_pronunciations_agree_with_the_cmu_dictionary(espeak):
    assert pronounce(["church", "thing", "joy", "bird"]) == ["CH ER CH", "TH IH NG", "JH OY", "B ER D"]


def test_a_list_is_distinct_sorted_and_the_same_whatever_was_heard_before(sphinx, espeak):
    first = sphinx.recognise(espeak.speak(SENTENCE))
    texts, scores = zip(*first)
    assert "cheap hotel near the museum" in texts[0] and len(set(texts)) == len(texts) > 1
    assert list(scores) == sorted(scores, reverse=True) and sum(scores) < 1
    sphinx.recognise(espeak.speak("thank you, goodbye"))
    assert sphinx.recognise(espeak.speak(SENTENCE)) == first


@pytest.mark.parametrize(("level", "seconds"), [(0, 0), (0, 1), (0.2, 0.01), (0.2, 3)])
def test_silence_and_hiss_give_no_words(sphinx, level, seconds):
    samples = np.random.default_rng(0).normal(0, level, int(RATE * seconds)).astype(np.float32)
    assert sphinx.recognise(Audio(samples)) == []


def test_text_is_never_an_option_or_a_command_to_espeak(espeak):
    assert espeak.speak("--version").seconds > 0.3
    assert espeak.speak("[[hello]]").pcm() == espeak.speak("hello").pcm()


def test_an_unknown_name_gets_the_choices(town, espeak):
    with pytest.raises(DialogManagerError, match="pocketsphinx, whisper"):
        find_recogniser("vosk", town)
    with pytest.raises(DialogManagerError, match="--voices"):
        find_synthesiser("espeak:nobody")


def test_the_benchmark_keeps_its_users_wordings_out_of_the_language_model(town):
    kept = set(held_out(town))
    assert not any(
        each.startswith(("i am looking for a ", "what is the ", "can i have the ")) for each in kept
    )
    assert "thank you" not in kept and len(kept) > 5000


def test_simulated_users_succeed_over_real_audio(town, espeak, tmp_path):
    """The short version of `benchmarks.audio`, with a voice that pocketsphinx finds much harder."""
    compiled.enable()
    trial, manager = Trial(town, ["espeak"], Recordings(tmp_path), list(held_out(town))), DialogManager(town)
    assert sum(trial.run(manager, 10, None, PASSINGS["N-best"]).successes) >= 7
    assert not any(trial.run(manager, 2, -20, PASSINGS["N-best"]).successes)


@needs("faster_whisper")
def test_whisper_gives_distinct_alternatives_and_follows_hints(town, espeak):
    whisper = find_recogniser("whisper:openai/whisper-tiny", town)
    audio = espeak.speak("What is the address of Cafe Margaux?")
    texts, scores = zip(*whisper.recognise(audio))
    assert "address" in texts[0] and len(set(texts)) == len(texts) > 1 and sum(scores) < 1
    assert (
        "Sprowt" in whisper.recognise(espeak.speak("Tell me about Sprout."), ["Sprowt", "The Sprowt"])[0][0]
    )


@needs("piper")
def test_piper_is_understood(sphinx):
    assert "cheap hotel near the museum" in sphinx.recognise(find_synthesiser("piper").speak(SENTENCE))[0][0]
