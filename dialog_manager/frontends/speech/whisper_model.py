"""OpenAI's Whisper weights in CTranslate2's format. Its own converter would need PyTorch, of several GB."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import platformdirs

from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.files import expanded, is_file, is_folder
from dialog_manager.hub import download

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_FILES = ("config.json", "generation_config.json", _TOKENIZER, _WEIGHTS)


def model_folder(model: str) -> Path:
    """Downloaded and converted on first use."""
    source = expanded(model)
    if is_file(source / "model.bin"):
        return source
    if not is_folder(source):
        source = download(model if "/" in model else f"openai/whisper-{model}", _FILES)
    if missing := [name for name in _FILES if not (source / name).is_file()]:
        raise DialogManagerError(f"{source} lacks {missing[0]}: give a model such as openai/whisper-base")
    weights = (source / _WEIGHTS).resolve()
    key = hashlib.sha256(f"{weights} {weights.stat().st_mtime_ns}".encode()).hexdigest()[:16]
    target = platformdirs.user_cache_path("dialog-manager") / f"whisper-{key}"
    try:
        if not target.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                _convert(source, draft := Path(scratch, "model"))
                if not target.is_dir():  # another process may have been quicker
                    draft.rename(target)
    except OSError as error:
        raise DialogManagerError(f"cannot convert {model} into {target}: {error.strerror}") from error
    except KeyError as error:
        raise DialogManagerError(f"{model} is not a Whisper model: it lacks {error}") from error
    except DialogManagerError:
        raise
    except Exception as error:  # the readers of the four files share no narrower class
        raise DialogManagerError(f"cannot read the Whisper model in {source}: {error}") from error
    return target


def _convert(source: Path, target: Path) -> None:
    config, generation = (orjson.loads((source / name).read_bytes()) for name in _FILES[:2])
    sizes = [
        config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads")
    ]
    spec = import_extra("ctranslate2.specs", "speech").WhisperSpec(*sizes)
    stored = import_extra("safetensors.numpy", "speech").load_file(source / _WEIGHTS)
    _fill(spec, {name.removeprefix("model."): array.astype(np.float32) for name, array in stored.items()})
    tokenizer = import_extra("tokenizers", "speech").Tokenizer.from_file(str(source / _TOKENIZER))
    tokens = [tokenizer.id_to_token(at) for at in range(config["vocab_size"])]
    # The timestamps may be unnamed. The empty token must stay: by it the model is known to be multilingual.
    spec.register_vocabulary([f"<|{at}|>" if token is None else token for at, token in enumerate(tokens)])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copyfile(source / _TOKENIZER, target / _TOKENIZER)


def _fill(spec: Any, weights: Mapping[str, Any]) -> None:
    def linear(part: Any, *names: str) -> None:
        """Several projections of one input are stacked. That of the keys has no bias."""
        part.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        none = np.zeros(len(part.weight) // len(names), np.float32)
        part.bias = np.concatenate([weights.get(f"{name}.bias", none) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, *stacks: str) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for projection, stack in zip(part.linear, stacks, strict=True):
            linear(projection, *(f"{name}.{each}_proj" for each in stack.split()))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for half, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{half}.embed_positions.weight"]
        norm(stack.layer_norm, f"{half}.layer_norm")
        for at, layer in enumerate(stack.layer):
            name = f"{half}.layers.{at}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if half == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
