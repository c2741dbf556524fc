"""A Predictor inside someone else's process."""

import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import labelled_rows, output_of
from surnamer import Predictor

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_threads_can_share_one():
    names = [name + chr(0x100 + n % 300) for n, (name, _) in enumerate(labelled_rows(400))]
    expected, shared = Predictor().predict_proba(names), Predictor()

    def work(start):
        return shared.predict_proba(names[start : start + 20])

    with ThreadPoolExecutor(8) as pool:
        found = np.concatenate(list(pool.map(work, range(0, len(names), 20))))
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("form", ["{}", "Anna {}"])
def test_each_thread_gets_the_answer_to_its_own_name(form):
    names = [form.format(name) for name in dict(labelled_rows(1500))]
    expected, shared = Predictor().predict_batch(names, 1).probabilities[:, 0], Predictor()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)  # so that threads interleave within a call, even on one core
    try:
        with ThreadPoolExecutor(8) as pool:
            found = [answers[0].probability for answers in pool.map(shared.predict, names)]
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_pickle_needs_no_folder_and_keeps_the_options(bundle, tmp_path):
    predictor = Predictor(shutil.copytree(bundle, tmp_path / "b"), prior={"IT": 1, "FI": 9})
    data = pickle.dumps(predictor)
    shutil.rmtree(tmp_path / "b")
    assert pickle.loads(data).predict("Bakini") == predictor.predict("Bakini")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_works_in_a_child_process(tmp_path, method):
    (tmp_path / "job.py").write_text(f"""
import multiprocessing
from surnamer import Predictor
names = [f"Ross{{chr(0x4e00 + n % 200)}}{{chr(0x5000 + n // 200)}}i" for n in range(40_000)]
def work(predictor, queue):
    queue.put(float(predictor.predict_batch(names).probabilities.sum()))
if __name__ == "__main__":
    context, predictor = multiprocessing.get_context("{method}"), Predictor(threads=2)
    queue = context.Queue()
    work(predictor, queue)
    context.Process(target=work, args=(predictor, queue)).start()
    print(queue.get(timeout=60) == queue.get(timeout=60))
""")
    assert output_of(sys.executable, tmp_path / "job.py") == "True\n"


@linux_only
def test_it_is_silent_light_and_leaves_no_thread_or_file(tmp_path):
    script = """
import os, resource, sys
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[-1:])
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # as in a read-only container
os.dup2(1, 2)
from surnamer import Predictor
threads = len(os.listdir("/proc/self/task"))
predictor = Predictor(threads=2)
predictor.predict_batch(["Rossi" + "abcdefghij"[n % 10] * (n % 7) + str(n) for n in range(40_000)])
import time; time.sleep(0.1)
print(len(os.listdir("/proc/self/task")) - threads, {"torch", "onnx", "pandas"} & set(sys.modules))
print(os.environ["ORT_DISABLE_TELEMETRY"], __import__("gc").isenabled())
"""
    home = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    assert output_of(sys.executable, "-c", script, env=home, cwd=tmp_path) == "0 set()\n1 True\n"
    assert os.listdir(tmp_path) == []


@linux_only
def test_memory_stays_flat_over_a_million_calls():
    script = """
import itertools, string
from surnamer import Predictor
predictor = Predictor()
names = map("".join, itertools.product(string.ascii_lowercase, repeat=5))
for calls in (50_000, 1_000_000):
    for name in itertools.islice(names, calls):
        predictor.predict(name)
    print(open("/proc/self/statm").read().split()[1])
"""
    before, after = map(int, output_of(sys.executable, "-c", script).split())
    assert (after - before) * os.sysconf("SC_PAGE_SIZE") < 10e6
