import itertools
import json
import shutil
import tracemalloc

import numpy as np
import pytest
from sklearn import metrics

from forging import reseal
from support import labelled_rows, refusal, succeed, write_csv
from surnamer import Predictor, SurnamerError
from surnamer.analysis.evaluation import evaluate
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import TEST, TRAIN, VAL, Examples

# A fifth of the labels are dealt out in turn, so that every metric has mistakes to measure.
ROWS = [
    (name, ("PL", "IT", "FI")[n % 3] if n % 5 == 0 else label)
    for n, (name, label) in enumerate(labelled_rows(100, 7))
]


def scores_of(path, *options):
    return json.loads(succeed("sn-eval", "--data", path, "--json", *options).stdout)


def block_of(rows, split=None):
    names, texts = zip(*rows, strict=True)
    labels, label_ids = np.unique(texts, return_inverse=True)
    splits = None if split is None else np.full(len(rows), split)
    return Examples("a.csv", list(names), labels.tolist(), label_ids, np.ones(len(rows)), splits, 0)


@pytest.fixture(scope="module")
def scorer(bundle):
    return scorer_of(Predictor(bundle))


def test_scores_match_scikit_learns(bundle, tmp_path):
    counts = np.arange(len(ROWS)) % 3 + 1
    rows = [(*row, count) for row, count in zip(ROWS, counts, strict=True)]
    extra = [("Rossi", "XX", 2), ("42", "IT", 1), ("Rossi", "", 1), ("Nowak", "IT", 0)]
    path = write_csv(tmp_path / "a.csv", [("surname", "nationality", "count"), *rows, *extra])
    scores = scores_of(path, "--model", bundle, "-k", 2)
    assert (scores["unknown_labels"], scores["unscorable"]) == ({"XX": 2}, {"no_letters": 1})
    assert (scores["rows"], scores["unlabelled"]) == (counts.sum(), 1)

    predictor = Predictor(bundle)
    names, truth = map(np.array, zip(*ROWS, strict=True))
    p, weighed = predictor.predict_proba(names), {"sample_weight": counts}
    labels = np.array(predictor.labels)
    answers = labels[p.argmax(1)]
    gaps = np.bincount(
        (p.max(1) * 15).astype(int).clip(max=14), counts * (p.max(1) - (answers == truth))
    )
    class_top_2 = [
        metrics.top_k_accuracy_score(truth, p, k=2, sample_weight=counts * (truth == label))
        for label in labels
    ]
    floored = p.astype(float).clip(1e-12)
    expected = {
        "loss": metrics.log_loss(truth, floored / floored.sum(1, keepdims=True), **weighed),
        "top_1": metrics.accuracy_score(truth, answers, **weighed),
        "top_k": metrics.top_k_accuracy_score(truth, p, k=2, **weighed),
        "macro_f1": metrics.f1_score(truth, answers, average="macro", **weighed),
        "class_mean_top_1": metrics.balanced_accuracy_score(truth, answers, **weighed),
        "class_mean_top_k": np.mean(class_top_2),
        "calibration_error": abs(gaps).sum() / counts.sum(),
    }
    assert expected["class_mean_top_k"] > expected["class_mean_top_1"] + 0.01
    values = {name: found["value"] for name, found in scores["metrics"].items()}
    assert values == pytest.approx(expected, abs=1e-4)

    by_class = metrics.precision_recall_fscore_support(truth, answers, **weighed)
    for key, column in zip(
        ("precision", "top_1", "f1", "rows", "top_k"), (*by_class, class_top_2), strict=True
    ):
        assert [one[key] for one in scores["classes"]] == pytest.approx(list(column)), key
    matrix = metrics.confusion_matrix(truth, answers, **weighed)
    wrong = [(labels[t], labels[a], n) for (t, a), n in np.ndenumerate(matrix) if t != a and n]
    listed = [(one["label"], one["answer"], one["rows"]) for one in scores["confusions"]]
    assert listed == sorted(wrong, key=lambda cell: -cell[2])


def test_the_example_errors_are_the_surest_one_for_each_surname(bundle, scorer):
    rows = ROWS + [(name.upper(), label) for name, label in ROWS]
    errors = evaluate(scorer, map(block_of, (rows[:250], rows[250:]))).scores["errors"]
    answers = {(name, label): Predictor(bundle).predict(name, 1)[0] for name, label in ROWS[::5]}
    wrong = {name: p for (name, label), (answer, p) in answers.items() if answer != label}
    surest = sorted(wrong.values(), reverse=True)[:25]
    assert [error["probability"] for error in errors] == pytest.approx(surest, abs=1e-4)
    assert len({error["surname"].lower() for error in errors}) == 25


@pytest.mark.parametrize("size", [1, 7, 128])
def test_scores_do_not_depend_on_how_a_file_is_cut_into_blocks(scorer, size):
    rows, training = [*ROWS[::3], ("Rossi", "XX"), ("42", "IT")] * 2, ROWS[::2]

    def cut(rows):
        return (block_of(rows[start : start + size]) for start in range(0, len(rows), size))

    whole = evaluate(scorer, block_of(rows), 2, block_of(training)).scores
    parts = evaluate(scorer, cut(rows), 2, cut(training)).scores
    for key in ("rows", "overlap", "unscorable", "unknown_labels", "confusions", "classes"):
        assert parts[key] == whole[key]
    for name, estimate in whole["unseen"]["metrics"].items():
        assert parts["unseen"]["metrics"][name] == pytest.approx(estimate, abs=1e-4)


def test_memory_does_not_grow_with_the_file(scorer):
    held = []

    def blocks():
        for seed in range(20):
            held.append(tracemalloc.get_traced_memory()[0])
            yield block_of(labelled_rows(500, seed))

    tracemalloc.start()
    try:
        evaluate(scorer, blocks(), training=block_of(ROWS))
    finally:
        tracemalloc.stop()
    assert held[-1] - held[4] < 2 * 15 * 1500  # under two bytes a row


def test_a_column_of_ids_taken_for_labels_is_refused_before_the_files_end(scorer):
    def endless():
        for start in itertools.count(0, 4000):
            yield block_of([("Rossini", f"id{start + row}") for row in range(4000)])

    with pytest.raises(SurnamerError, match="more than 10,000 labels"):
        evaluate(scorer, itertools.islice(endless(), 5))


def test_unseen_surnames_are_scored_apart(tmp_path):
    rows = [
        ("Rossi", "IT", "train"),
        ("ROSSI", "FR", "test"),
        ("Nowak", "PL", "test"),
        ("Sato", "JP", "test"),
    ]
    path = write_csv(tmp_path / "a.csv", [("surname", "nationality", "split"), *rows])
    scores = scores_of(path, "--split", "test", "--train", path)
    assert scores["overlap"] == pytest.approx(1 / 3)
    assert [scores[part]["metrics"]["top_1"]["value"] for part in ("seen", "unseen")] == [0, 1]
    assert scores_of(path)["rows"] == 3  # the test split, unless told otherwise
    assert scores_of(path, "--split", "train")["rows"] == 1


def test_a_test_split_that_starts_in_a_later_block_is_scored_alone(scorer):
    train, test = block_of(ROWS[:50], TRAIN), block_of(ROWS[50:70], TEST)
    for blocks, split, people in (
        ([train, train, test, train], "test", 20),
        ([test, train, test], "test", 40),
        ([train, train], "train", 100),
    ):
        scores = evaluate(scorer, blocks).scores
        assert (scores["split"], scores["rows"]) == (split, people)


def test_labels_follow_the_level(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", [("surname", "label"), ("Müller", "AT"), ("García", "Spanish")]
    )
    scores = scores_of(path, "--level", "group")
    assert (scores["rows"], scores["metrics"]["top_1"]["value"]) == (2, 1)
    assert "the model lacks their label: Spanish (1)" in succeed("sn-eval", "--data", path).stdout


def test_a_label_that_the_prior_rules_out_is_never_in_the_top(bundle):
    scorer = scorer_of(Predictor(bundle, prior={"IT": 1, "FI": 1}))
    scores = evaluate(scorer, block_of([("Bakowski", "PL")]), k=3).scores
    assert scores["metrics"]["top_k"]["value"] == 0


def test_refusals(tmp_path):
    def refused(rows, *options):
        path = write_csv(tmp_path / "a.csv", rows)
        return refusal("sn-eval", "--data", path, *options)

    rows = [("surname", "nationality"), ("Rossi", "Italian")]
    assert "none of the labels" in refused(rows)
    assert "no split column" in refused(rows, "--split", "test")
    assert "would be lost" in refused(rows, "--report", tmp_path / "a.csv")
    assert "can be scored (no_letters)" in refused([rows[0], ("42", "IT")])
    rows = [("surname", "label", "split"), ("Rossi", "IT", "train"), ("Sato", "JP", "val")]
    assert "(it has: train, val)" in refused(rows)


def test_class_means_leave_out_labels_that_are_absent_from_the_file(scorer):
    found = evaluate(scorer, block_of([("Bakowski", "PL"), ("Bakinen", "PL")])).scores["metrics"]
    assert found["class_mean_top_1"]["value"] == 1 / 2
    assert found["macro_f1"]["value"] == pytest.approx(2 / 3)  # precision 1, recall 1/2


@pytest.mark.parametrize(("refit", "overlap"), [(0, 1 / 3), (1, 2 / 3)])
def test_validation_rows_are_seen_only_if_the_model_was_fitted_on_them(
    bundle, tmp_path, refit, overlap
):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    reseal(copy, lambda metadata: metadata["training"]["config"].update(refit=refit))
    rows = [("Bakowski", "PL"), ("Bakinen", "FI"), ("Bakini", "IT")]
    training = [block_of([row], split) for row, split in zip(rows, (TRAIN, VAL, TEST), strict=True)]
    scores = evaluate(scorer_of(Predictor(copy)), block_of(rows), training=training).scores
    assert scores["overlap"] == pytest.approx(overlap)


def test_the_surest_errors_do_not_depend_on_the_order_of_blocks(scorer):
    first, second = block_of([("Bakowski", "IT")]), block_of([("Bakowski", "FI")])
    one_way, other_way = (evaluate(scorer, pair) for pair in ([first, second], [second, first]))
    assert one_way.scores["errors"] == other_way.scores["errors"]
