"""Any sentence-transformers model, run in this process."""

import copy
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askonce._errors import MissingExtra, ModelError
from askonce._models.adapter import WINDOW, BaseEmbedder, fingerprint
from askonce._models.traffic import Batcher
from askonce._process.forks import PerProcess

_LONGEST = 8_192  # tokens as `BaseEmbedder` counts them; below this the model's own tokenizer decides
_BATCH = 32


class SentenceTransformerEmbedder(BaseEmbedder):
    """`model` is a name on the Hugging Face hub, a folder, or a loaded `SentenceTransformer`.

    `prompt` goes before every text, as "query: " must for E5. `multilingual` is found out unless given.
    """

    local = True

    def __init__(
        self,
        model: Any,
        *,
        revision: str | None = None,
        device: str | None = None,
        prompt: str | None = None,
        multilingual: bool | None = None,
    ) -> None:
        if find_spec("sentence_transformers") is None:
            raise MissingExtra("A sentence-transformers embedder", "sentence-transformers")
        named = isinstance(model, str | Path)
        super().__init__(f"sentence-transformers:{model}" if named else "sentence-transformers", multilingual, _LONGEST)
        self._source = str(model) if named else ""
        self._model: Any = None if named else model
        self._revision, self._device, self._prompt = revision, device, prompt
        self._tokenizer: Any = None
        self._tokenizing = PerProcess(threading.Lock)
        self._batcher = PerProcess(lambda: Batcher(self._encode, 1, _BATCH))

    def load(self) -> None:
        if self._model is None:
            from sentence_transformers import SentenceTransformer

            try:
                self._model = SentenceTransformer(self._source, revision=self._revision, device=self._device)
            except Exception as error:  # the hub's client, transformers and torch each have their own
                raise ModelError(f"cannot load {self._label}: {error}") from error
        if self._tokenizer is None:
            # A copy, since `encode` changes the original's settings as it goes.
            self._tokenizer = copy.deepcopy(self._model.tokenizer)
        super().load()

    def reads(self, text: str) -> bool:
        if not super().reads(text):
            return False
        if not callable(self._tokenizer):  # a table of static word vectors, which blurs long text
            return len(text.split()) <= WINDOW
        prompt = self._prompt or self._model.prompts.get(self._model.default_prompt_name, "")
        with self._tokenizing():
            ids = self._tokenizer(prompt + text.encode(errors="replace").decode(), verbose=False)["input_ids"]
        # Some tokenizers use one token both for the unknown and to end a text.
        return len(ids) <= self._model.max_seq_length and self._tokenizer.unk_token_id not in ids[1:-1]

    def _name(self, probes: NDArray[np.float32]) -> str:
        # Not by its source: one model goes by several names and folders, and a folder can be trained over.
        return f"sentence-transformers@{fingerprint(probes, 8)}"

    def _vectors(self, texts: list[str]) -> Sequence[Any]:
        return self._batcher()(texts)

    def _encode(self, texts: list[str]) -> Any:
        return self._model.encode(texts, prompt=self._prompt, batch_size=_BATCH, show_progress_bar=False)
