"""From a labelled file to everything that a run trains on."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surnamer.errors import SurnamerError, listed
from surnamer.model.labels import BASE_LEVEL, MAX_LABELS, Labels
from surnamer.names.vectorizer import Vectorizer, row_keys
from surnamer.tables.labelled import TEST, VAL, Examples, read_examples, read_label_table
from surnamer.tables.reader import Source
from surnamer_train.alphabet import extend_vectorizer, fit_vectorizer
from surnamer_train.config import AUTO, Settings
from surnamer_train.corpus import Corpus, Rows, held_out_people

_SAMPLE = 4000
_ENOUGH_PEOPLE = 5000  # to calibrate on them alone


@dataclass(frozen=True)
class Dataset:
    vectorizer: Vectorizer
    labels: Labels
    train: Corpus
    validation: Corpus  # picks the best epoch
    calibration: Corpus  # held-out people, whose names may be known; if few, validation rows too
    whole: Corpus  # what the final model has learned from
    refit: float  # the setting, worked out if it was automatic
    sample: list[str]
    facts: dict[str, Any]


def load_dataset(settings: Settings, vectorizer: Vectorizer | None = None) -> Dataset:
    """Rows marked `test` take no part. A given `vectorizer` is extended with the new letters."""
    if not settings.data:
        raise SurnamerError("There is nothing to train on. Name a CSV file with --data.")
    source = Source(
        settings.data,
        settings.column or None,
        settings.encoding,
        None,
        settings.full_names or None,
    )
    examples = read_examples(source, settings.label_column or None)
    splits = np.zeros(len(examples.names), np.intp) if examples.splits is None else examples.splits
    examples = replace(examples, splits=splits).where((splits != TEST) & (examples.counts > 0))
    is_validation = np.asarray(examples.splits) == VAL
    if is_validation.all():
        raise SurnamerError(f"{examples.file} has no rows to train on. Check its split and count.")
    # Counts may be shares of a whole; the typical row is then taken for one person.
    counts = examples.counts / min(1.0, float(np.median(examples.counts)))
    learned = counts * (~is_validation | (settings.refit > 0))
    if vectorizer is None:
        vectorizer = fit_vectorizer(
            examples.names, learned, settings.max_surname_length, settings.keep_case
        )
    else:
        vectorizer = extend_vectorizer(vectorizer, examples.names, learned)

    rows = Rows(examples, vectorizer, settings.ascii_share)
    counts *= rows.scorable
    trained = np.bincount(rows.labels, counts * ~is_validation, rows.classes) > 0
    codes = [code for code, kept in zip(examples.labels, trained, strict=True) if kept]
    _check_classes(examples, codes)
    counts *= trained[rows.labels]
    rows.labels, rows.classes = np.maximum(trained.cumsum() - 1, 0)[rows.labels], len(codes)

    rng = np.random.default_rng(settings.seed)
    has_own_validation = bool(counts[is_validation].any())
    people = np.zeros(len(counts))
    if not has_own_validation:
        is_validation = rows.held_out_surnames(counts, rng)
        people = held_out_people(counts * ~is_validation, rng)
    train_counts = counts * ~is_validation - people
    refit = float(not has_own_validation) if settings.refit == AUTO else settings.refit
    final_counts = counts if refit else train_counts
    totals = np.bincount(rows.labels, counts if refit else counts * ~is_validation, len(codes))
    class_weights = (totals**-settings.class_weight).astype(np.float64)
    prior = totals * class_weights / (totals * class_weights).sum()

    train = rows.corpus(train_counts, class_weights)
    sample = rng.permutation(np.flatnonzero(final_counts))[:_SAMPLE]
    content = (row_keys(train.ids.numpy()), rows.labels, counts, is_validation)
    return Dataset(
        vectorizer,
        _labels(settings, codes, prior.tolist()),
        train,
        rows.corpus(counts * is_validation, class_weights),
        rows.corpus(
            people + counts * is_validation * (people.sum() < _ENOUGH_PEOPLE), class_weights
        ),
        rows.corpus(counts, class_weights) if refit else train,
        refit,
        [examples.names[row][:200] for row in sample],
        {
            "rows": int(np.count_nonzero(counts)),
            "skipped_rows": int(examples.unlabelled + (counts == 0).sum()),
            "fingerprint": hashlib.sha256(b"".join(a.tobytes() for a in content)).hexdigest(),
        },
    )


def _check_classes(examples: Examples, codes: list[str]) -> None:
    if len(codes) < 2:
        found = f"only one class ({codes[0]})" if codes else "no surname with letters"
        raise SurnamerError(
            f"{examples.file} has {found} to train on. It needs two classes or more."
        )
    if len(codes) > MAX_LABELS:
        raise SurnamerError(
            f"{examples.file} has {len(codes):,} labels, over the limit of {MAX_LABELS:,}. "
            "Check --label-column."
        )


def _labels(settings: Settings, codes: list[str], prior: list[float]) -> Labels:
    """In a labels file, every column but the code, name and population is a level."""
    if not settings.labels:
        return Labels(codes, codes, prior, None, {})
    table = read_label_table(settings.labels, settings.encoding)
    row_of = {code.casefold(): row for row, code in enumerate(table.codes)}
    if absent := [code for code in codes if code.casefold() not in row_of]:
        raise SurnamerError(f"{table.file} lacks these labels: {listed(absent)}. Add their rows.")
    rows = [row_of[code.casefold()] for code in codes]
    columns = {key: [cells[row] for row in rows] for key, cells in table.columns.items()}
    table = replace(table, codes=codes, columns=columns)
    population = table.weights("population") if "population" in columns else None
    shown = columns.get("name") or columns.get(BASE_LEVEL) or codes
    levels = {key: columns[key] for key in columns if key not in ("name", "population", BASE_LEVEL)}
    for level, parents in levels.items():
        spelling = {parent.casefold(): parent for parent in reversed(parents)}
        parents[:] = [spelling[parent.casefold()] for parent in parents]
        if "" in parents:
            raise SurnamerError(
                f"{table.file} gives {codes[parents.index('')]} no {level}. "
                "Fill in that column or remove it."
            )
    names = [name or code for name, code in zip(shown, codes, strict=True)]
    return Labels(codes, names, prior, population, levels)
