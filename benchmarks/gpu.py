"""Time `cnn` on a million distinct names on each device that works, beside one CPU core."""

import time

import click

from surnamer import Predictor, SurnamerError
from world import data_option, markdown, read


@click.command(help=__doc__)
@data_option
@click.option("--names", "size", default=10**6, show_default=True)
def main(data, size):
    spellings = (
        read(data / "world/train.csv.gz")["surname"].drop_duplicates().sample(frac=1).tolist()
    )
    names = [*spellings, *(name[::-1] for name in spellings)][:size]
    seconds = {}
    for device in ("cpu", "webgpu", "cuda"):
        try:
            predictor = Predictor("cnn", device=device)
        except SurnamerError as error:
            click.echo(error, err=True)
            continue
        predictor.predict_batch(names[: size // 10], 5)  # compiles kernels
        start = time.perf_counter()
        predictor.predict_batch(names, 5)
        seconds[device] = time.perf_counter() - start
    rows = [{"device": d, "seconds": s, "ratio": seconds["cpu"] / s} for d, s in seconds.items()]
    click.echo(markdown(rows))


if __name__ == "__main__":
    main()
