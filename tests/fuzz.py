"""Coverage-guided fuzzing of the bundle loader and the table reader. Not part of the test run.

pip install atheris
python tests/fuzz.py bundle -max_total_time=60
python tests/fuzz.py csv -max_total_time=60
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["surnamer"]):
    from forging import resealed
    from surnamer import Predictor, SurnamerError
    from surnamer.analysis.scoring import score_table
    from surnamer.model.bundle import Bundle
    from surnamer.predictor import scorer_of
    from surnamer.tables.answers import NewColumns
    from surnamer.tables.labelled import read_examples
    from surnamer.tables.output import open_writer
    from surnamer.tables.reader import Source, open_table

STORED = Path(__file__).parent / "format-1/bundle"
FILES = {path.name: path.read_bytes() for path in sorted(STORED.iterdir())}
PREDICTOR = Predictor(STORED)
SCRATCH = tempfile.TemporaryDirectory()


def bundle(data):
    """Splice bytes into one file, then mend the checksums so that the deeper checks are reached."""
    source, files = atheris.FuzzedDataProvider(data), dict(FILES)
    name = source.PickValueInList(list(files))
    at, cut = source.ConsumeIntInRange(0, len(files[name])), source.ConsumeIntInRange(0, 8)
    files[name] = files[name][:at] + source.ConsumeBytes(16) + files[name][at + cut :]
    with contextlib.suppress(ValueError, TypeError, KeyError):
        files = resealed(files)
    with contextlib.suppress(SurnamerError):
        Predictor(Bundle("fuzzed", files), level="sea").predict_batch(["Ŕossi", "van Dyke Jr", ""])


def csv(data):
    path = Path(SCRATCH.name, "in.csv")
    headers = (b"", b"surname\n", b"surname,nationality,count,split\n", b"label;surname;count\r\n")
    path.write_bytes(headers[len(data) % len(headers)] + data)
    new = NewColumns(PREDICTOR.labels, 1, each_person=True)
    with (
        contextlib.suppress(SurnamerError),
        open_table(Source(path, no_header=len(data) % 5 == 0)) as table,
        open_writer(Path("/dev/null"), table, new) as writer,
    ):
        score_table(scorer_of(PREDICTOR), table, writer, new)
    with contextlib.suppress(SurnamerError):
        read_examples(Source(path))


if __name__ == "__main__":
    target = {"bundle": bundle, "csv": csv}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, atheris.instrument_func(target))
    atheris.Fuzz()
