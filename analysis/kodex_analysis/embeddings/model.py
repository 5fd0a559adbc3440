"""Running a sentence model with onnxruntime."""

import os
from functools import lru_cache
from hashlib import blake2b
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kodex_analysis.embeddings.cache import VectorCache
from kodex_analysis.embeddings.errors import EmbeddingError
from kodex_analysis.embeddings.files import ModelFiles
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.home import private_folder

Vector = NDArray[np.float32]

QUERY_TOKENS = 96
_CHARACTERS_PER_TOKEN = 12  # generous: it only spares the tokenizer a long text
_BGE_QUERY = "Represent this sentence for searching relevant passages: "
_UNRELATED_TEXTS = (
    "Parse the configuration file and report unknown keys.",
    "The glacier retreated two miles over the last century.",
    "She plays the cello in a small orchestra.",
    "Interest on the loan is paid at the end of each quarter.",
    "Whisk the eggs with sugar until pale.",
)


class Model:
    """Safe to share between threads. Each text runs alone, on the thread that asks."""

    def __init__(self, files: ModelFiles, cache_path: Path) -> None:
        # Without this, merely importing onnxruntime writes a device id and reports it.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        self.name = files.name
        self.cache = VectorCache(cache_path)
        self._is_bge = "bge" in files.name.lower().rpartition("/")[2]
        try:
            import onnxruntime

            self._tokenizer = _tokenizer(files.tokenizer)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.log_severity_level = 4
            self._session = onnxruntime.InferenceSession(
                str(files.weights), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a base class for its errors
            hint = " On Windows, install the Visual C++ Redistributable." * (os.name == "nt")
            raise EmbeddingError(
                f"The model {files.name} cannot be loaded: {error}\nDelete {files.weights.parent} "
                f"if it is a broken download, or choose another `embeddings.model`.{hint}"
            ) from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str, max_tokens: int) -> Vector:
        """A unit vector for the start of `text`."""
        ids = self._tokenizer.encode(text[: max_tokens * _CHARACTERS_PER_TOKEN]).ids
        if len(ids) > max_tokens:
            ids = [*ids[: max_tokens - 1], ids[-1]]
        tokens = np.array([ids], dtype=np.int64)
        offered = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        feed = {name: offered.get(name, np.zeros_like(tokens)) for name in self._inputs}
        try:
            states = np.atleast_2d(self._session.run(None, feed)[0][0])
        except Exception as error:  # as above
            raise EmbeddingError(
                f"The model {self.name} does not embed text: {error}\n"
                "Choose another `embeddings.model`."
            ) from error
        pooled: Vector = (states[0] if self._is_bge else states.mean(axis=0)).astype(np.float32)
        return pooled / np.float32(np.linalg.norm(pooled) or 1)

    def embed_query(self, query: str) -> Vector:
        return self.embed(_BGE_QUERY * self._is_bge + query, QUERY_TOKENS)

    @cached_property
    def baseline(self) -> float:
        """The cosine of texts that have nothing in common: near 0 for MiniLM, far more for BGE."""
        vectors = [self.embed(text, QUERY_TOKENS) for text in _UNRELATED_TEXTS]
        return min(0.99, max(0.0, float(np.mean([a @ b for a, b in combinations(vectors, 2)]))))


def _tokenizer(file: Path) -> Any:
    """One that neither pads nor truncates, whatever its file says."""
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    # Before 1.0, which is what the `transcribe` extra needs.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_model(files: ModelFiles) -> Model:
    """Loaded once in a process. Other weights get another cache, as their vectors differ."""
    status = files.weights.stat()
    identity = f"{files.weights.resolve()!r} {status.st_size} {status.st_mtime_ns}"
    digest = blake2b(identity.encode(), digest_size=8).hexdigest()
    return _load(files, private_folder("vectors") / f"{digest}.db")


_load = lru_cache(maxsize=1)(Model)
