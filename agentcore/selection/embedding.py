"""Sentence embeddings from a small local model. Nothing here downloads unless asked to."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger("agentcore")

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = (
    "onnx/model.onnx",
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
SETTING = "AGENT_EMBEDDINGS"
"""`off`, or a folder that holds `FILES`."""

_lock = threading.Lock()
_loaded: dict[Path, "Embedder"] = {}


class Embedder:
    def __init__(self, folder: Path) -> None:
        # Here, because it is optional, and takes a second to import.
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if not any(known["model"] == REPOSITORY for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                REPOSITORY, PoolingType.MEAN, True, ModelSource(hf=REPOSITORY), dim=384
            )
        self._folder = folder
        # A request is one short text. More threads would only spin, on cores that serve others.
        self._model = TextEmbedding(
            REPOSITORY,
            cache_dir=str(folder),
            specific_model_path=str(folder),
            local_files_only=True,
            threads=1,
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        # By length, since a batch is padded to its longest text.
        distinct = sorted(dict.fromkeys(texts), key=len)
        clean = [text.encode(errors="replace").decode() for text in distinct]
        vectors = dict(zip(distinct, self._model.embed(clean, batch_size=16), strict=True))
        return np.array([vectors[text] for text in texts], np.float32)

    def embed_kept(self, texts: Sequence[str]) -> Vectors:
        """`embed`, for texts that every start embeds. Their vectors stay in the user's cache."""
        from huggingface_hub import cached_assets_path

        model = (self._folder / FILES[0]).stat()
        stamp = f"{self._folder} {model.st_size} {model.st_mtime_ns}"
        keys = {text: hashlib.sha256(ascii((stamp, text)).encode()).digest() for text in texts}
        vectors: dict[str, Vectors] = {}
        try:
            path = cached_assets_path("agentcore") / "vectors.sqlite3"
            with closing(sqlite3.connect(path)) as kept, kept:
                kept.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                for text, key in keys.items():
                    for (vector,) in kept.execute("SELECT vector FROM vectors WHERE key=?", [key]):
                        vectors[text] = np.frombuffer(vector, np.float32)
                new = [text for text in keys if text not in vectors]
                vectors.update(zip(new, self.embed(new), strict=True))
                rows = [(keys[text], vectors[text].tobytes()) for text in new]
                kept.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        except (OSError, sqlite3.Error) as error:
            log.info("Vectors cannot be kept, so each start makes them anew: %s", error)
            new = [text for text in keys if text not in vectors]
            vectors.update(zip(new, self.embed(new), strict=True))
        return np.array([vectors[text] for text in texts], np.float32)

    def knows(self, word: str) -> bool:
        """Whether the model has this word whole, as it has common words and no misspelt ones."""
        return word in self._vocabulary

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(json.loads((self._folder / FILES[2]).read_bytes())["model"]["vocab"])


def load(model: str = REPOSITORY) -> Embedder | None:
    """The process's embedder, if its files are on this machine. Otherwise the log says why not."""
    try:
        if folder := _folder(model, download=False):
            with _lock:
                if folder not in _loaded:
                    _loaded[folder] = Embedder(folder)
            return _loaded[folder]
    except Exception as error:  # A missing package or file, or onnxruntime's own error types.
        log.warning(
            "Ranking is by keywords alone, because the embedding model %s is not available (%s). "
            "`python -m agentcore fetch` gets the default one.",
            model,
            type(error).__name__,
        )
    return None


def fetch(model: str = REPOSITORY) -> bool:
    """Download the model into the user's cache, unless it is there. Returns whether it now is."""
    try:
        try:
            return bool(_folder(model, download=False))
        except OSError:
            _check_reachable(model)
            return bool(_folder(model, download=True))
    except Exception as error:  # The hub's client raises its HTTP library's errors too.
        log.warning("The embedding model could not be fetched: %s", error)
        return False


def _check_reachable(model: str) -> None:
    """A download retries for half a minute, which an offline machine would pay at every start."""
    if not _own_folder(model):
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        get_hf_file_metadata(hf_hub_url(model, FILES[0]))


def _own_folder(model: str) -> str:
    if model == REPOSITORY:
        return os.environ.get(SETTING, "").strip()
    return model if Path(model).is_absolute() else ""


def _folder(model: str, *, download: bool) -> Path | None:
    if os.environ.get(SETTING, "").strip().lower() == "off":
        return None
    if chosen := _own_folder(model):
        paths = [Path(chosen, name) for name in FILES]
    else:
        from huggingface_hub import hf_hub_download

        paths = [
            Path(hf_hub_download(model, name, local_files_only=not download)) for name in FILES
        ]
    for path in paths:
        path.stat()
    return paths[-1].parent
