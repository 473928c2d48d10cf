"""Rebuilds the risk model from the labelled logs and pairs. It takes about a quarter of an hour on one core.

python -m training.risk DATA [--multilingual] [--held-out FOLDER]
"""

import argparse
from pathlib import Path

import askonce
from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.verifier import Verifier
from training.risk import multilingual
from training.risk.data import SHARED, read_groups, read_labels, read_logs, read_swaps
from training.risk.examples import Examples
from training.risk.model import save, train

WEIGHTS = Path(askonce.__file__).parent / "_decide" / "weights"


def collect(data, encode, verify):
    make, labels = Examples(encode, verify), read_labels(data)
    examples = [each for site, log in read_logs(data).items() for each in make.of_log(site, log, labels[site])]
    return list(filter(None, [*examples, *make.of_groups([*read_groups(), *read_swaps(data)])]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, help="also write, for each public log, a model that never saw it")
    parser.add_argument("--multilingual", action="store_true", help="rebuild the model for other languages instead")
    options = parser.parse_args()
    if options.multilingual:
        encoder = MultilingualEncoder()
        encoder.load()
        name, fit, examples = "multilingual", multilingual.fit, multilingual.collect(options.data, encoder)
        unseen = {"bank-de": {"bank-de", "bank"}}  # one is a translation of the other
    else:
        encoder, verifier = OnnxEmbedder(), Verifier()
        encoder.load()
        verifier.load()
        name, fit, examples = "en", train, collect(options.data, lambda text: encoder.embed([text])[0], verifier.logits)
        unseen = {site: {site} for site in SHARED}
    save(fit(examples), WEIGHTS / f"{name}.npz")
    for site, sources in unseen.items() if options.held_out else ():
        save(fit([each for each in examples if each.source not in sources]), options.held_out / site / f"{name}.npz")


if __name__ == "__main__":
    main()
