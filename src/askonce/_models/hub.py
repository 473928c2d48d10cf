"""Where the default models' files come from: a folder, the Hugging Face cache, or one download into either."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from askonce._errors import ModelError
from askonce._models.runtime import release_freed_memory
from askonce._process.forks import PerProcess

T = TypeVar("T")

_PROBE_SECONDS = 10


@dataclass(frozen=True, slots=True)
class HubModel:
    repo: str
    revision: str
    files: tuple[str, ...]


EMBEDDER = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ("tokenizer.json", "onnx/model_quantized.onnx"),
)
VERIFIER = HubModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    ("tokenizer.json", "model.safetensors"),
)
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("tokenizer.json", "model.safetensors"),
)

_loaded: dict[tuple[Callable[..., Any], HubModel, Path | None], Any] = {}
# One for each download, and one for all building. A child forked during a load must not wait for its parent's.
_locks = PerProcess(dict[HubModel | None, threading.Lock])


def download(models: str | None, *, multilingual: bool = False) -> None:
    """Fetch the default models into the folder `models`, or into the Hugging Face cache."""
    for model in (EMBEDDER, VERIFIER, MULTILINGUAL) if multilingual else (EMBEDDER, VERIFIER):
        if _present(model, models) is None:
            _fetch(model, models)


def require(model: HubModel, models: str | None) -> None:
    if _present(model, models) is None:
        raise ModelError(f"{model.repo} has not been downloaded: run {_command(model)}")


def load(model: HubModel, models: str | None, build: Callable[..., T]) -> T:
    """`build(*paths of the model's files)`, made once per process. A `models` folder is only ever read."""
    key = build, model, None if models is None else _folder(model, models)
    with _locks().setdefault(model, threading.Lock()):
        if key not in _loaded:  # once it is, the files may be out of reach, as after a server drops its privileges
            paths = _present(model, models)
            if paths is None:
                if models is not None:
                    raise ModelError(f"{models} does not hold {model.repo}: run {_command(model)} --models {models}")
                paths = _fetch(model, None)
            try:
                with _locks().setdefault(None, threading.Lock()):  # in turn, so that their peaks do not add up
                    _loaded[key] = build(*paths)
                    release_freed_memory()
            except Exception as error:  # ONNX Runtime and tokenizers derive theirs from Exception itself
                raise ModelError(
                    f"cannot load {model.repo} ({error}): delete {paths[0].parent} and run {_command(model)}"
                ) from error
        built: T = _loaded[key]
        return built


def _command(model: HubModel) -> str:
    return "askonce download --multilingual" if model is MULTILINGUAL else "askonce download"


def _folder(model: HubModel, models: str) -> Path:
    return Path(models).expanduser().absolute() / model.repo


def _present(model: HubModel, models: str | None) -> tuple[Path, ...] | None:
    if models is not None:
        paths = tuple(_folder(model, models) / name for name in model.files)
        return paths if all(os.path.isfile(path) for path in paths) else None

    from huggingface_hub import try_to_load_from_cache

    cached = [try_to_load_from_cache(model.repo, name, revision=model.revision) for name in model.files]
    paths = tuple(Path(path) for path in cached if isinstance(path, str))
    return paths if len(paths) == len(model.files) else None


def _fetch(model: HubModel, models: str | None) -> tuple[Path, ...]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    folder = None if models is None else _folder(model, models)
    try:
        # A download retries for minutes, so first see whether the hub answers at all.
        get_hf_file_metadata(hf_hub_url(model.repo, "config.json", revision=model.revision), timeout=_PROBE_SECONDS)
        return tuple(
            Path(hf_hub_download(model.repo, name, revision=model.revision, local_dir=folder)) for name in model.files
        )
    except Exception as error:  # the hub's client, its HTTP library and the file system each have their own
        raise ModelError(
            f"cannot download {model.repo} ({error}): where the hub is out of reach, fill a folder elsewhere "
            f"with {_command(model)} --models FOLDER and give it as the models setting"
        ) from error
