"""What a careful user of Polars and fastText would write in place of `sn-predict --csv`.

    python benchmarks/peer_pipeline.py MODEL.bin IN.csv OUT.csv

It prints the seconds that loading the model took, which are not counted against it.
"""

import gc
import os
import sys
import time
from itertools import chain

import fasttext
import numpy as np
import polars as pl

LABEL = "__label__"
K = 3
_BATCH = 20_000  # fastText makes a list and an array for each name; few at a time is quicker


def as_tokens(reads_given):
    """The surname as one word in lower case, after the given name as one word in capitals."""
    surname = pl.col("surname").str.strip_chars().str.to_lowercase().str.replace_all(" ", "_")
    given = pl.col("given").str.strip_chars().str.to_uppercase().str.replace_all(" ", "_")
    return (given + " " + surname if reads_given else surname).alias("tokens")


def answers(model, tokens):
    """A row for each of `tokens`, with its top labels and their probabilities."""
    labels, probabilities = model.predict(tokens.to_list(), k=K)
    codes = pl.Series(list(chain.from_iterable(labels))).str.strip_prefix(LABEL)
    probabilities = np.concatenate(probabilities)
    columns = {"tokens": tokens}
    for rank in range(K):
        columns[f"nationality_{rank + 1}"] = codes.gather_every(K, rank)
        columns[f"probability_{rank + 1}"] = probabilities[rank::K]
    return pl.DataFrame(columns)


def main(model_path, table_path, output_path):
    gc.disable()
    start = time.perf_counter()
    model = fasttext.load_model(model_path)
    print(time.perf_counter() - start, flush=True)

    table = pl.read_csv(table_path, infer_schema=False)
    table = table.with_columns(as_tokens("given" in table.columns))
    distinct = table["tokens"].unique()
    starts = range(0, len(distinct), _BATCH)
    scored = pl.concat(answers(model, distinct.slice(start, _BATCH)) for start in starts)
    joined = table.join(scored, "tokens", "left", maintain_order="left").drop("tokens")
    joined.write_csv(output_path, float_precision=4)
    os._exit(0)  # freeing the model is not counted either


if __name__ == "__main__":
    main(*sys.argv[1:])
