"""Reads a run's options and files, and works out what will be trained. Nothing is written."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.metadata import GIVEN, OriginMix
from surnamer_train.config import FINE_TUNING, Config, RunSettings, Settings, make_config
from surnamer_train.dataset import Dataset, make_dataset
from surnamer_train.given import FEWEST_GIVEN_NAMES, given_rows
from surnamer_train.label_files import read_origin_mix
from surnamer_train.machine import useful_threads
from surnamer_train.options import AUTO, names_of
from surnamer_train.presets import refuse_idle
from surnamer_train.pretrained import Pretrained, load_pretrained
from surnamer_train.rows import Rows, read_given_names, read_people_file, read_surnames

_NEVER_IN_A_PART = {"labels": "", "origin_mix": "", "people_data": "", "given_data": ""}


@dataclass(frozen=True)
class Plan:
    """One model, with no option left automatic."""

    config: Config
    data: Dataset
    pretrained: Pretrained | None
    prefix: str = ""  # of its checkpoints and progress bars


@dataclass(frozen=True)
class RunPlan:
    surname: Plan  # its config is that of the whole run
    given: Plan | None
    people: Rows | None  # those of --people-data
    origin_mix: OriginMix | None
    notes: list[str]  # for the user, before training begins

    def fingerprint(self) -> str:
        """Changes when any of the data does."""
        tables = [self.surname.data.rows, self.given and self.given.data.rows, self.people]
        return hashlib.sha256("".join(t.checksum() for t in tables if t).encode()).hexdigest()


def plan_run(options: Mapping[str, Any]) -> RunPlan:
    """`options` are the keys of a config file."""
    init = make_config(options).settings.init
    pretrained = load_pretrained(init) if init else None
    config = _config(options, pretrained)
    settings = replace(config.settings, licence=_licence(config.settings.licence, pretrained))
    asks_for_given = _asks_for_given_names(config)

    rows = read_surnames(settings)
    surname = _plan(replace(config, settings=settings), pretrained, rows)
    notes, codes = [rows.columns], surname.data.labels.codes
    given = None
    if asks_for_given or rows.given is not None:
        given = _given_plan(options.get(GIVEN, {}), surname, asks_for_given, notes)
    people = read_people_file(settings, codes) if settings.people_data else None
    if people:
        if given and not any(people.given or ()):
            raise SurnamerError(
                f"{people.file} has no given names, so it cannot show how much they count. "
                "Head their column given, or leave out --people-data."
            )
        notes.append(people.columns)

    config = replace(surname.config, given=given.config if given else None)
    return RunPlan(
        surname=replace(surname, config=config),
        given=given,
        people=people,
        origin_mix=read_origin_mix(settings, codes),
        notes=[note for note in notes if note],
    )


def _config(options: Mapping[str, Any], pretrained: Pretrained | None) -> Config:
    config = make_config(pretrained.completed(options) if pretrained else options)
    refuse_idle(options, config.networks())
    changes_dropout = config.members[0].ngram_dropout != FINE_TUNING["ngram_dropout"]
    if pretrained and changes_dropout and not _has_ngrams(pretrained.shape):
        raise SurnamerError(f"{pretrained.name} has no use for: ngram_dropout. Leave that out.")
    return config


def _has_ngrams(shape: Mapping[str, Any]) -> bool:
    own = any(member["model"] == "mlp" for member in shape["members"])
    return own or bool(shape["source"] and _has_ngrams(shape["source"]))


def _plan(config: Config, pretrained: Pretrained | None, rows: Rows, **split: Any) -> Plan:
    data = make_dataset(rows, config, known=pretrained.vectorizer if pretrained else None, **split)
    config = config.sized_for(len(data.corpus(data.final_counts)), data.refit)
    if config.settings.threads == AUTO:
        config = replace(config, settings=replace(config.settings, threads=useful_threads(config)))
    return Plan(config, data, pretrained)


def _licence(own: str, pretrained: Pretrained | None) -> str:
    """A fine-tuned model holds its source's weights, and so is under its licence too."""
    if not own.isprintable():
        raise SurnamerError("licence must be one line of text, such as CC-BY-SA-4.0.")
    inherited = pretrained.licence if pretrained else ""
    if not own or not inherited:
        return own or inherited
    own, inherited = (f"({text})" if _is_bare_choice(text) else text for text in (own, inherited))
    return " AND ".join(dict.fromkeys(f"{inherited} AND {own}".split(" AND ")))


def _is_bare_choice(licence: str) -> bool:
    return " OR " in licence and "(" not in licence


def _asks_for_given_names(config: Config) -> bool:
    """Whether the options themselves call for a given-name model, whatever the data holds."""
    settings, weights = config.settings, config.evidence.weights()
    asked = {
        "--given-data": settings.given_data,
        "--given-column": settings.given_column,
        "[given]": config.given,
        "[evidence]": weights.get("given", 0) != 0 or weights.get("surname", 1) != 1,
    }
    reasons = [name for name, value in asked.items() if value]
    if settings.no_given and reasons:
        raise SurnamerError(f"--no-given contradicts {reasons[0]}. Leave out one of them.")
    return bool(reasons)


def _given_plan(
    table: Mapping[str, Any], surname: Plan, is_required: bool, notes: list[str]
) -> Plan | None:
    settings = surname.config.settings
    pretrained = surname.pretrained.part(GIVEN) if surname.pretrained else None
    if surname.pretrained and not pretrained and not is_required:
        notes.append(
            "The model of --init knows no given names, so this one will not either. "
            "To add a model for them, name their column with --given-column."
        )
        return None

    if settings.given_data:
        people = read_given_names(settings, surname.data.labels.codes)
        texts = people.names
        notes.append(people.columns)
    else:
        people = surname.data.rows
        texts = people.given or []
    given = given_rows(people, texts, np.random.default_rng(settings.seed)) if texts else None
    folds = None
    if given and not settings.given_data:
        folds = [given.fold(fold) for fold in surname.data.folds]
    if not given or not all(fold.train.any() for fold in folds or []):
        lack = f"{people.file} has fewer than {FEWEST_GIVEN_NAMES} given names to train on"
        if is_required:
            raise SurnamerError(f"{lack}. Check --given-column and --given-data.")
        notes.append(f"{lack}, so the model uses surnames alone.")
        return None

    config = _config({**_inherited(settings, pretrained), **table}, pretrained)
    plan = _plan(config, pretrained, given.words, keep_labels=True, folds=folds)
    labels = plan.data.labels._replace(names=surname.data.labels.names)
    return replace(plan, data=replace(plan.data, labels=labels), prefix=f"{GIVEN}-")


def _inherited(settings: Settings, pretrained: Pretrained | None) -> dict[str, Any]:
    """The run's settings, as the given-name model's own config.toml records them."""
    shared = {key: value for key, value in asdict(settings).items() if key in names_of(RunSettings)}
    own = {"data": settings.given_data or settings.data, "init": settings.init * bool(pretrained)}
    return shared | _NEVER_IN_A_PART | own
