import errno
import os
import signal
import sys

import click
import pytest
from click.testing import CliRunner

from support import output_of
from surnamer.commands import cores
from surnamer.commands.terminal import Command, echo_table


def run(action, **runner):
    return CliRunner(**runner).invoke(click.command(cls=Command)(lambda: action()))


def test_importing_and_running_a_command_leave_the_process_as_it_was(tmp_path):
    (tmp_path / "a.csv").write_text("surname\nRossi\n")
    script = """
import csv, gc, os, signal, sys
import surnamer
os.environ.pop("OPENBLAS_NUM_THREADS", None)
def state():
    handlers = [signal.getsignal(stop) for stop in (signal.SIGTERM, signal.SIGHUP)]
    collector = gc.isenabled(), gc.get_freeze_count()
    return handlers, collector, dict(os.environ), csv.field_size_limit(), sys.stdout.errors
before = state()
from surnamer.commands.predict import main
main(["--csv", "a.csv", "-o", "b.csv"], standalone_mode=False)
print(state() == before)
"""
    assert output_of(sys.executable, "-c", script, cwd=tmp_path) == "True\n"


def test_one_name_imports_nothing_that_only_files_need():
    script = """
import sys
from surnamer.commands import scripts
sys.argv[1:] = ["Müller"]
try:
    scripts.predict()
except SystemExit:
    print([name for name in sys.modules if name.startswith(("surnamer.tables", "pyarrow"))])
"""
    assert output_of(sys.executable, "-c", script).endswith("%\n[]\n")


def test_a_request_to_stop_is_an_exit():
    assert run(lambda: os.kill(os.getpid(), signal.SIGTERM)).exit_code == 128 + signal.SIGTERM


@pytest.mark.parametrize(("platform", "exit_code"), [("win32", 0), ("linux", 1)])
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch, platform, exit_code):
    def write():
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    result = run(write)
    assert (result.exit_code, bool(result.stderr)) == (exit_code, bool(exit_code))


def test_letters_that_the_terminal_lacks_are_escaped():
    def show():
        click.echo("Łódź")
        echo_table(["by", "n"], [["北", "1"]], text_columns=1)

    assert run(show, charset="cp1252").stdout == "\\u0141ód\\u017a\nby      n\n\\u5317  1\n"


@pytest.mark.parametrize(("quota", "expected"), [("150000 100000", 2), ("max 100000", 4)])
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, quota, expected):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(cores, "_QUOTA_FILES", [[tmp_path / "cpu.max"]])
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)
    assert cores.allowed_cores() == expected
