"""Made-up data, and ways to call the commands."""

import csv
import random
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from click.testing import CliRunner
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
ENDINGS = {
    "IT": ("ini", "etti", "ucci"),
    "PL": ("ski", "czyk", "wicz"),
    "FI": ("nen", "lä", "mäki"),
}
COMMANDS = {
    "sn-predict": "surnamer.commands.predict",
    "sn-summary": "surnamer.commands.summary",
    "sn-eval": "surnamer.commands.evaluate",
    "sn-train": "surnamer_train.command",
    "sn-export": "surnamer_export.command",
}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def labelled_rows(each=120, seed=0, endings=ENDINGS):
    """Invented surnames whose ending gives their label away."""
    rng = random.Random(seed)

    def stem():
        return "".join(
            rng.choice("bdgklmprtv") + rng.choice("aeou") for _ in range(rng.randint(1, 3))
        )

    return [
        (stem().title() + rng.choice(options), label)
        for label, options in endings.items()
        for _ in range(each)
    ]


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def invoke(command, *arguments, stdin=None):
    main = import_module(COMMANDS[command]).main
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def succeed(command, *arguments, stdin=None):
    result = invoke(command, *arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result


def refusal(command, *arguments, stdin=None):
    """The one line of error with which a command fails."""
    result = invoke(command, *arguments, stdin=stdin)
    assert result.exit_code != 0
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: ")
    return line


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
