import json
import os
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from askonce._errors import ModelError
from askonce._models import hub
from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.runtime import open_tokenizer
from askonce._models.unigram import UnigramTokenizer
from askonce._models.verifier import Verifier
from askonce._word_table import WordTable
from tests.matching.pairs import DATA


@pytest.fixture(scope="module")
def embedder():
    embedder = OnnxEmbedder()
    embedder.load()
    return embedder


@pytest.fixture(scope="module")
def verifier():
    verifier = Verifier()
    verifier.load()
    return verifier


@pytest.fixture(scope="module")
def multilingual():
    encoder = MultilingualEncoder()
    encoder.load()
    return encoder


def reference(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def linked_folder(root):
    for model in (hub.EMBEDDER, hub.VERIFIER):
        for name, path in zip(model.files, hub.load(model, None, lambda *paths: paths), strict=True):
            link = root / model.repo / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    return str(root)


def without_hub(code, **environment):
    """Runs `code` with the hub's address set to a loopback port on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {**os.environ, "HF_ENDPOINT": endpoint, "NO_PROXY": "127.0.0.1", **environment}
        return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60)


def test_the_verifier_agrees_with_transformers(verifier):
    """The file holds what transformers 5.27 gave for the same model in float32."""
    rows = reference("transformers")
    odds = np.exp([verifier.logits(row["premise"], row["hypothesis"]) for row in rows])
    errors = abs(odds[:, 1] / odds.sum(axis=1) - [row["entailment"] for row in rows])
    assert len(errors) > 30
    assert errors.max() < 0.1
    assert errors.mean() < 0.01


@pytest.mark.parametrize("text", ["word " * 100, "x" * 1_000_000], ids=["past the window", "huge"])
def test_the_verifier_vouches_for_nothing_that_it_cannot_read_whole(verifier, text):
    assert verifier.logits(text, text) is None


def test_odd_characters_reach_neither_model_as_an_error(embedder, verifier):
    text = "how do i \ud800 reset \0 [SEP] it"
    assert np.isfinite(embedder.embed([text, ""])).all()
    assert np.isfinite(verifier.logits(text, text) or 0).all()


def test_a_vector_depends_on_neither_its_batch_nor_other_threads(embedder):
    texts = [f"how do i reset password number {number} " * number for number in range(1, 9)]
    together = embedder.embed(texts)
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder.embed([text])[0], texts))
    assert np.array_equal(together, alone)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)


def test_the_embedder_reads_up_to_its_window(embedder):
    assert embedder.reads("the " * 254)
    assert not embedder.reads("the " * 255)
    assert not embedder.reads("what does 🦩 mean")


def test_the_multilingual_encoder_agrees_with_sentence_transformers(multilingual):
    """The file holds what sentence-transformers 6.3 gave for the same revision in float32."""
    rows = reference("sentence_transformers")
    vectors = multilingual.embed([row["text"] for row in rows])
    assert len(rows) > 10
    assert (vectors * [row["vector"] for row in rows]).sum(axis=1).min() > 0.997
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_the_multilingual_encoder_reads_known_letters_up_to_its_window(multilingual):
    assert multilingual.reads("我怎样才能取消订单？")
    assert multilingual.reads("und " * 126)
    for text in ("und " * 127, "x" * 1_000_000, "was heißt 𓀀", "", " ?! "):
        assert not multilingual.reads(text)
    assert np.isfinite(multilingual.embed(["", "wie \ud800 \0 </s>", "x" * 1_000_000])).all()
    assert multilingual.embed([]).shape == (0, 384)


@pytest.mark.parametrize("model", [hub.VERIFIER, hub.MULTILINGUAL], ids=["verifier", "multilingual"])
def test_the_unigram_tokenizer_agrees_with_the_library(model):
    path = hub.load(model, None, lambda tokenizer, _: tokenizer)
    ours, theirs, rng = UnigramTokenizer(path), open_tokenizer(path), random.Random(0)
    texts = [row["premise"] for row in reference("transformers")]
    texts += [row["text"] for row in reference("sentence_transformers")]
    pieces = [*" \t\n▁ab.é\u0301ﬁ我的灵🦩𓀀\0\u200b①Ａ\u3000\xa0ก", "up", "top-", "1.00", "ing"]
    texts += ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(1000)]
    assert [ours(text) for text in texts] == [theirs(text)[1:-1] for text in texts]
    assert min(ours("[CLS] [SEP] <s> </s>")) > 3


def test_a_word_table_is_a_mapping():
    counts = {f"word{number}": number for number in range(1000)} | {"up": 7, "": 3}
    table = WordTable(counts, counts.values())
    assert table == counts
    assert "word0" in table
    assert "灵" not in table
    assert table.get("word1000", -1) == -1


def test_incomplete_weights_are_refused_on_loading(tmp_path):
    folder = linked_folder(tmp_path)
    weights = tmp_path / hub.VERIFIER.repo / hub.VERIFIER.files[1]
    with weights.open("rb") as whole:
        beginning = whole.read(1 << 20)
    weights.unlink()
    weights.write_bytes(beginning)
    with pytest.raises(ModelError, match="safetensors is incomplete"):
        Verifier(folder).load()


def test_a_folder_without_the_models_says_how_to_fill_it(tmp_path):
    with pytest.raises(ModelError, match="askonce download --models"):
        OnnxEmbedder(str(tmp_path)).load()


def test_a_damaged_model_names_its_folder(tmp_path):
    folder = linked_folder(tmp_path)
    weights = tmp_path / hub.EMBEDDER.repo / hub.EMBEDDER.files[1]
    weights.unlink()
    weights.write_bytes(b"not a model")
    with pytest.raises(ModelError, match=f"delete {tmp_path}"):
        OnnxEmbedder(folder).load()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["folder", "cache"])
def test_downloaded_models_need_no_hub(tmp_path, source):
    folder = linked_folder(tmp_path)
    models = folder if source == "folder" else None
    code = f"from askonce._models import hub, verifier; hub.download({models!r}); verifier.Verifier({models!r}).load()"
    assert without_hub(code).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_english_models_stay_small_and_need_no_other(tmp_path):
    done = without_hub(f"""
import random
from askonce._match.language import dictionary
from askonce._models import onnx_embedder, verifier
embedder, verifier = (make({linked_folder(tmp_path)!r}) for make in (onnx_embedder.OnnxEmbedder, verifier.Verifier))
embedder.load(), verifier.load()
words, rng = list(dictionary()), random.Random(0)
for _ in range(50):
    text = " ".join(rng.sample(words, 10))
    assert embedder.embed([text]).any() and verifier.logits(text, "a word")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
""")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) < 260_000  # kB


@pytest.mark.slow
def test_a_hub_out_of_reach_is_a_clear_error(tmp_path):
    done = without_hub("from askonce._models import hub; hub.download(None)", HF_HUB_CACHE=str(tmp_path))
    assert f"ModelError: cannot download {hub.EMBEDDER.repo}" in done.stderr
