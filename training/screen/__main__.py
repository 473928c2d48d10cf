"""Rebuilds the screen's weights, in a few minutes.

python -m training.screen DATA
"""

import argparse
from pathlib import Path

import numpy as np

from askonce._screen.classifier import WEIGHTS
from training.screen import examples, network, vectors

SIZES = {"question": (256, 6000), "state": (96, 3000), "non_answer": (96, 2000)}  # filters, and steps of training


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    data = parser.parse_args().data
    sets = {
        "question": examples.questions(data),
        "state": examples.states(data),
        "non_answer": examples.non_answers(data),
    }
    vocabulary = vectors.distil(example for each in sets.values() for example in each)
    arrays = {"words": np.frombuffer(" ".join(vocabulary.rows).encode(), np.uint8), "vectors": vocabulary.vectors}
    for name, (filters, steps) in SIZES.items():
        print(f"{name}: {len(sets[name]):,} examples", flush=True)
        fitted = network.fit(vocabulary, sets[name], filters=filters, steps=steps)
        arrays |= {f"{name}.{layer}": values.astype(np.float16) for layer, values in fitted.weights.items()}
    np.savez_compressed(str(WEIGHTS), **arrays)


if __name__ == "__main__":
    main()
