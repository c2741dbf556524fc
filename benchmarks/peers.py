"""What surnamer is timed against: fasttext-turbo, and the book's CNN in eager PyTorch.

Run as a script, it is the CSV pipeline that a fastText user would write:
python benchmarks/peers.py MODEL.bin IN.csv OUT.csv
"""

import sys
import time

import fasttext
import numpy as np
import pandas as pd

# The 636 MB model: dimension 64, 2- to 5-grams, 2M buckets. With few threads it can stop on NaN.
SETTINGS = {"dim": 64, "minn": 2, "maxn": 5, "bucket": 2_000_000, "thread": 11, "verbose": 0}
DRAWS, EPOCHS, RATE = 4_000_000, 4, 0.5
LABEL = "__label__"


def as_token(name):
    return name.lower().replace(" ", "_")


def write_training_text(rows, path):
    """Pairs drawn with weight count^0.8 / country_total^0.6, half of them in ASCII.

    Returns the class mix that was drawn.
    """
    from surnamer_train.corpus import romanised

    weights = rows["count"] ** 0.8 / rows.groupby("nationality")["count"].transform("sum") ** 0.6
    drawn = rows.sample(DRAWS, replace=True, weights=weights, random_state=0)
    with open(path, "w", encoding="utf-8") as file:
        for n, (name, label) in enumerate(zip(drawn["surname"], drawn["nationality"], strict=True)):
            file.write(f"{LABEL}{label} {as_token(romanised(name) if n % 2 else name)}\n")
    return drawn["nationality"].value_counts(normalize=True)


def train_fasttext(text_path, epochs=EPOCHS):
    start = time.perf_counter()
    model = fasttext.train_supervised(str(text_path), epoch=epochs, lr=RATE, **SETTINGS)
    return model, time.perf_counter() - start


def fasttext_top_1(model, mix, table):
    """Percent right under the uniform prior, as a mean over countries."""
    labels, probabilities = model.predict(list(map(as_token, table["surname"])), k=-1)
    prior = {LABEL + code: share for code, share in mix.items()}
    answers = [
        row[np.argmax((p - 1e-5) / [prior[label] for label in row])]  # fastText adds 1e-5 to each
        for row, p in zip(labels, probabilities, strict=True)
    ]
    return (
        100 * (LABEL + table["nationality"] == answers).groupby(table["nationality"]).mean().mean()
    )


def eager_book_cnn(labels, length=24, alphabet=80):
    """Names to top-5 through the book's network. Random weights take the same time."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    layers = [
        layer
        for depth, stride in enumerate((1, 2, 2, 1))
        for layer in (nn.Conv1d(256 if depth else alphabet, 256, 3, stride), nn.ELU())
    ]
    network = nn.Sequential(*layers, nn.Flatten(), nn.Linear(512, len(labels))).eval()

    @torch.inference_mode()
    def predict(names):
        answers = []
        for start in range(0, len(names), 128):
            ids = np.array(names[start : start + 128], f"U{length}").view(np.int32) % alphabet
            one_hot = np.eye(alphabet, dtype=np.float32)[ids.reshape(-1, length)]
            best = network(torch.from_numpy(one_hot).transpose(1, 2)).softmax(1).topk(5)
            answers.append((np.take(labels, best.indices.numpy()), best.values.numpy()))
        return answers

    return predict


if __name__ == "__main__":
    model, table = (
        fasttext.load_model(sys.argv[1]),
        pd.read_csv(sys.argv[2], dtype=str, keep_default_na=False),
    )
    labels, probabilities = model.predict(list(map(as_token, table["surname"])), k=3)
    probabilities = np.array(probabilities).round(4)
    for rank in range(3):
        table[f"nationality_{rank + 1}"] = [row[rank][len(LABEL) :] for row in labels]
        table[f"probability_{rank + 1}"] = probabilities[:, rank]
    table.to_csv(sys.argv[3], index=False)
