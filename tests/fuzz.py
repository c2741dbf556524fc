"""Coverage-guided fuzzing of the bundle loader and the CSV reader. Not part of the test run.

pip install atheris
python tests/fuzz.py bundle -max_total_time=60
python tests/fuzz.py csv -max_total_time=60
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["surnamer"]):
    from surnamer import Predictor, SurnamerError
    from surnamer.analysis.scoring import score_csv
    from surnamer.model.bundle import METADATA, Bundle, checksums
    from surnamer.tables.labelled import read_examples
    from surnamer.tables.reader import Source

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
    with contextlib.suppress(ValueError, TypeError):
        metadata = json.loads(files[METADATA])
        files[METADATA] = json.dumps(metadata | {"checksums": checksums(files, metadata)}).encode()
    with contextlib.suppress(SurnamerError):
        Predictor(Bundle("fuzzed", files), level="sea").predict_batch(["Ŕossi", "van Dyke Jr", ""])


def csv(data):
    path = Path(SCRATCH.name, "in.csv")
    headers = (b"", b"surname\n", b"surname,nationality,count,split\n", b"label;surname;count\r\n")
    path.write_bytes(headers[len(data) % len(headers)] + data)
    with contextlib.suppress(SurnamerError):
        score_csv(PREDICTOR, Source(path), Path("/dev/null"))
    with contextlib.suppress(SurnamerError):
        read_examples(Source(path, full_names="given-family"))


if __name__ == "__main__":
    target = {"bundle": bundle, "csv": csv}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, atheris.instrument_func(target))
    atheris.Fuzz()
