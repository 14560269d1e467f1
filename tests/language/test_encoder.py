import logging

import huggingface_hub
import numpy as np
import pytest

from dialog_manager.acts import format_acts
from dialog_manager.errors import DialogManagerError
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding import encoder as module


def test_without_the_hub_words_are_still_understood_and_that_is_said_once(town, monkeypatch, caplog):
    def unreachable(*arguments):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", unreachable)
    monkeypatch.setattr(module, "_load", module.cache(module._load.__wrapped__))
    monkeypatch.delenv(module.SETTING)
    with caplog.at_level(logging.WARNING):
        readings = [Understanding(town).text("a cheap bar")[0].acts for _ in range(2)]
    assert set(map(format_acts, readings)) == {"inform(pricerange=cheap,type=bar)"}
    assert len(caplog.records) == 1


def test_a_folder_without_the_model_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(module.SETTING, str(tmp_path))
    with pytest.raises(DialogManagerError, match=r"a folder with tokenizer\.json"):
        module.find_encoder()


def test_near_meanings_have_near_vectors(encoder):
    sofa, couch, tax = encoder.phrases(["sofa", "couch", "income tax"])
    assert sofa @ couch > 0.7 > 0.3 > sofa @ tax


def test_every_word_has_a_vector_however_long_the_text(encoder):
    vectors = encoder.words(["qzxjvkw", "☃", "hotel"] * 200)
    assert vectors.shape == (600, module.WIDTH)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)


def test_a_long_list_is_encoded_once(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_cache_path", lambda name: tmp_path)
    texts = [f"room {number}" for number in range(300)]
    first = encoder.phrases(texts)
    monkeypatch.setattr(encoder, "_run", None)
    assert np.array_equal(encoder.phrases(texts), first)
