"""Opens the two kinds of file that a default model is made of."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any


def open_session(model: Path | bytes) -> Any:
    """An ONNX Runtime session that computes on its caller's thread alone, so it survives a fork."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import, when it would write a device id
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for an application that had imported it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def open_tokenizer(path: Path) -> Callable[..., list[int]]:
    """A function from one text, or a pair, to all its token ids. A typed "[SEP]" is only text."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        compiled = tokenizer.compile()

        def encode(*texts: str) -> Any:
            return compiled.encode(list(texts) if texts[1:] else texts[0], encode_special_tokens=True)

    else:  # before 1.0, which transformers still requires
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        encode = tokenizer.encode

    # Lone surrogates cannot cross into the tokenizer.
    return lambda *texts: encode(*(text.encode(errors="replace").decode() for text in texts)).ids
