"""Opens the two kinds of file that a default model is made of."""

import ctypes
import json
import os
import platform
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from askonce._process.forks import PerProcess, native_call

# Each concurrent run takes its own working memory, and beyond four the GIL is the limit anyway.
_LANES = min(4, os.cpu_count() or 1)


class ModelSession:
    """An ONNX Runtime session that survives a fork: it computes on its caller's thread alone, and a fork waits for it.

    It takes its own copy of `tensors`, the model's external data, whereas it would keep `model`'s bytes as well.
    """

    def __init__(self, model: Path | bytes, tensors: Mapping[str, NDArray[Any]] | None = None) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import, when it would write a device id
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for an application that had imported it already
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        # The arena stays on, since glibc before 2.38 cannot reuse freed aligned blocks and so grows without it.
        # It doubles as it grows, so the weights are kept out of it.
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (tensors or {}).items()}
        if values:
            options.add_external_initializers(list(values), list(values.values()))
        with native_call():
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._lanes = PerProcess(lambda: threading.Semaphore(_LANES))

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
        """The model's first output."""
        with self._lanes(), native_call():
            output: NDArray[Any] = self._session.run(None, inputs)[0]
        return output


def release_freed_memory() -> None:
    """glibc keeps what loading a model has freed, which is more than the model, until it is told not to."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def open_tokenizer(source: Path | dict[str, Any]) -> Callable[[str], list[int]]:
    """A function from a text to all its token ids. A typed "[SEP]" is only text."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(source.read_text("utf-8") if isinstance(source, Path) else json.dumps(source))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        compiled = tokenizer.compile()

        def encode(text: str) -> Any:
            return compiled.encode(text, encode_special_tokens=True)

    else:  # before 1.0, which transformers still requires
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        encode = tokenizer.encode

    def ids(text: str) -> list[int]:
        with native_call():  # lone surrogates cannot cross into the tokenizer
            found: list[int] = encode(text.encode(errors="replace").decode()).ids
        return found

    return ids
