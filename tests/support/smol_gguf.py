"""`python smol_gguf.py FILE` writes SmolLM2-135M-Instruct in the format that llama-server reads."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 - NumPy has no bfloat16 without it
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
# The GGUF writer's method for each number in config.json.
SIZES = {
    "num_hidden_layers": "add_block_count",
    "hidden_size": "add_embedding_length",
    "intermediate_size": "add_feed_forward_length",
    "max_position_embeddings": "add_context_length",
    "num_attention_heads": "add_head_count",
    "num_key_value_heads": "add_head_count_kv",
    "rms_norm_eps": "add_layer_norm_rms_eps",
    "rope_theta": "add_rope_freq_base",
}


def add_vocabulary(out, folder):
    vocabulary = gguf.BpeVocab(folder)
    special = {token["content"] for token in json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]}
    texts = [text for text, _, _ in vocabulary.all_tokens()]
    out.add_tokenizer_model(vocabulary.tokenizer_model)
    out.add_tokenizer_pre("smollm")
    out.add_token_list(texts)
    out.add_token_types([gguf.TokenType["CONTROL" if text in special else "NORMAL"] for text in texts])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)  # with the chat template


def add_weights(out, folder, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    width = config["hidden_size"] // config["num_attention_heads"]
    # llama.cpp rotates neighbouring rows of a head together, where the checkpoint pairs its two halves.
    pairs = np.arange(width).reshape(2, -1).T.ravel()
    with safe_open(folder / "model.safetensors", "numpy") as checkpoint:
        for key in checkpoint.offset_keys():
            weights = checkpoint.get_tensor(key)
            if key.split(".")[-2] in ("q_proj", "k_proj"):
                weights = np.vstack([head[pairs] for head in np.split(weights, len(weights) // width)])
            name = names.get_name(key.removesuffix(".weight"))
            out.add_tensor(f"{name}.weight", weights.astype("float32" if "norm" in name else "float16"))


if __name__ == "__main__":
    folder = Path(snapshot_download(REPOSITORY, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_bytes())
    out = gguf.GGUFWriter(sys.argv[1], "llama")
    for key, method in SIZES.items():
        getattr(out, method)(config[key])
    add_vocabulary(out, folder)
    add_weights(out, folder, config)
    for step in (out.write_header_to_file, out.write_kv_data_to_file, out.write_tensors_to_file, out.close):
        step()
