"""From labelled rows to everything that one model trains on."""

from dataclasses import dataclass, replace

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.labels import MAX_LABELS, Labels
from surnamer.names.vectorizer import Vectorizer
from surnamer_train.alphabet import extend_vectorizer, fit_vectorizer
from surnamer_train.config import Config, Settings
from surnamer_train.corpus import Corpus, Spellings, Weights
from surnamer_train.label_files import read_labels
from surnamer_train.memory import DISCOUNT
from surnamer_train.options import AUTO
from surnamer_train.rows import Rows
from surnamer_train.split import Bearers, Fold, own_fold, random_folds

_SAMPLE_NAMES, _SAMPLE_LETTERS = 4000, 200


@dataclass(frozen=True)
class Dataset:
    rows: Rows  # a row that cannot be used has a count of 0
    vectorizer: Vectorizer
    labels: Labels
    spellings: Spellings
    class_weights: Weights
    folds: list[Fold]
    refit: float  # the setting, worked out if it was automatic
    final_counts: Weights  # the people whom the saved model learns from
    sample: list[str]  # some of their names, on which an export is checked

    def corpus(self, counts: Weights) -> Corpus:
        """The corpus in which each row counts that much."""
        return self.spellings.corpus(self.rows.labels, counts, self.class_weights)


def make_dataset(
    rows: Rows,
    config: Config,
    *,
    known: Vectorizer | None = None,
    keep_labels: bool = False,
    folds: list[Fold] | None = None,
) -> Dataset:
    """Spell the rows, split them and weigh their labels.

    Args:
        known: a pretrained model's vectorizer, which gains the letters that it lacks.
        keep_labels: keep even a label that has nothing to train on.
        folds: who is held out, if that is already decided.
    """
    settings, rng = config.settings, np.random.default_rng(config.settings.seed)
    vectorizer = _vectorizer(rows, settings, known)
    spellings = Spellings(
        rows.names,
        vectorizer,
        ascii_share=settings.ascii_share,
        doubt=settings.memory_discount / DISCOUNT,
    )
    rows = replace(rows, counts=rows.counts * spellings.scorable)
    if not keep_labels:
        rows = rows.labelled_as(_trainable_labels(rows))

    has_own_validation = bool(rows.counts[rows.is_validation].any())
    refit = float(not has_own_validation) if settings.refit == AUTO else settings.refit
    if folds is not None:
        folds = [fold.scaled(spellings.scorable) for fold in folds]
    elif has_own_validation:
        folds = [own_fold(rows.counts, rows.is_validation)]
    else:
        bearers = Bearers(surnames=spellings.surnames, labels=rows.labels, counts=rows.counts)
        # A plateau schedule is steered by its validation names, and the refit replays its course.
        follows_a_plan = all(one.schedule == "cycle" for one in config.members + config.teachers)
        folds = random_folds(bearers, rng, several=follows_a_plan)

    final_counts = rows.counts if refit else folds[0].train
    sizes = _label_sizes(rows, rows.counts if refit else rows.counts - folds[0].validation)
    class_weights = (sizes**-settings.class_weight).astype(np.float64)
    prior = sizes * class_weights / (sizes * class_weights).sum()
    sample = rng.permutation(np.flatnonzero(final_counts))[:_SAMPLE_NAMES]
    return Dataset(
        rows=rows,
        vectorizer=vectorizer,
        labels=read_labels(settings, rows.codes, prior.tolist()),
        spellings=spellings,
        class_weights=class_weights,
        folds=folds,
        refit=refit,
        final_counts=final_counts,
        sample=[rows.names[row][:_SAMPLE_LETTERS] for row in sample],
    )


def _vectorizer(rows: Rows, settings: Settings, known: Vectorizer | None) -> Vectorizer:
    """A file's own validation rows bring no letters, unless a refit will learn from them."""
    learned = rows.counts * (~rows.is_validation | (settings.refit > 0))
    if known is not None:
        return extend_vectorizer(known, rows.names, learned)
    return fit_vectorizer(rows.names, learned, settings.max_surname_length, settings.keep_case)


def _trainable_labels(rows: Rows) -> list[str]:
    people = np.bincount(rows.labels, rows.counts * ~rows.is_validation, len(rows.codes))
    codes = [code for code, count in zip(rows.codes, people, strict=True) if count]
    if len(codes) < 2:
        found = f"only one class ({codes[0]})" if codes else "no surname with letters"
        raise SurnamerError(f"{rows.file} has {found} to train on. It needs two classes or more.")
    if len(codes) > MAX_LABELS:
        raise SurnamerError(
            f"{rows.file} has {len(codes):,} labels, over the limit of {MAX_LABELS:,}. "
            "Check --label-column."
        )
    return codes


def _label_sizes(rows: Rows, counts: Weights) -> Weights:
    """The people of each label. One with none counts as one person: no prior may be zero."""
    sizes = np.bincount(rows.labels, counts, len(rows.codes))
    return np.where(sizes > 0, sizes, 1.0)
