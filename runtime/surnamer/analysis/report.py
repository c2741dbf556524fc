"""An evaluation as one self-contained HTML page."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path, PurePath

from jinja2 import Environment, StrictUndefined

from surnamer.analysis import findings
from surnamer.analysis.evaluation import Evaluation
from surnamer.analysis.matrix import MOST_ROWS, confusion_matrix
from surnamer.analysis.plots import curves_png, reliability_png
from surnamer.analysis.score_tables import class_table, remarks, scored_parts, shown_metrics
from surnamer.model.bundle import METADATA, Bundle
from surnamer.scorer import Scorer
from surnamer.tables.atomic import write_atomically

_MOST_NETWORKS = 8  # whose training is drawn
_FINAL = "-final"  # ends the name of the stage that fits a network again, on all rows


def write_report(
    evaluation: Evaluation, scorer: Scorer, path: Path, *, data_name: str, used_given: bool
) -> None:
    scores = evaluation.scores
    titles = dict(zip(scorer.answers, scorer.titles, strict=True))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(amount=findings.amount, people=findings.people, png=_as_address)
    template = files("surnamer.analysis").joinpath("report.html").read_text("utf-8")
    page = environment.from_string(template).render(
        model=PurePath(scorer.bundle.name).name,
        data=PurePath(data_name).name,
        used_given=used_given,
        scores=scores,
        titles=titles,
        accuracy=findings.accuracy(evaluation),
        weaknesses=findings.weaknesses(evaluation, titles),
        trust=findings.trust(evaluation),
        remarks=remarks(scores),
        metrics=shown_metrics(scores),
        parts=scored_parts(scores),
        classes=class_table(scores),
        matrix=confusion_matrix(scorer, evaluation.confusions),
        most_matrix_rows=MOST_ROWS,
        reliability=reliability_png(scores["reliability"]),
        curves=_training_curves(scorer.source),
    )
    write_atomically(path, page.encode("utf-8", "replace"))


def _as_address(image: bytes) -> str:
    return "data:image/png;base64," + b64encode(image).decode()


def _training_curves(bundle: Bundle) -> dict[str, bytes]:
    """A figure for each network by its title: the stage "member-2" is "Network 2"."""
    with bundle.reading(METADATA):
        history = dict(bundle.metadata.training.get("history") or {})
        stages = [stage for stage in history if not stage.endswith(_FINAL) and history[stage]]
        return {
            stage.replace("member", "network").replace("-", " ").capitalize(): curves_png(
                history[stage], history.get(stage + _FINAL, [])
            )
            for stage in stages[:_MOST_NETWORKS]
        }
