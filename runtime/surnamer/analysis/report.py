"""An evaluation as one self-contained HTML page."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path, PurePath

from jinja2 import Environment

from surnamer.analysis.evaluation import Evaluation
from surnamer.analysis.plots import confusion_png, curves_png, reliability_png
from surnamer.analysis.score_tables import class_table, metric_table, remarks
from surnamer.model.bundle import METADATA, Bundle
from surnamer.tables.atomic import write_atomically


def write_report(evaluation: Evaluation, bundle: Bundle, data_name: str, path: Path) -> None:
    scores = evaluation.scores
    images = {
        "confusion": confusion_png(evaluation.confusion, evaluation.confused),
        "reliability": reliability_png(scores["reliability"]),
    }
    with bundle.reading(METADATA):
        if history := dict(bundle.metadata.get("training", {})).get("history"):
            images["curves"] = curves_png(history)
    template = files("surnamer.analysis").joinpath("report.html").read_text("utf-8")
    page = (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            title=f"{PurePath(bundle.name).name} on {PurePath(data_name).name}",
            scores=scores,
            remarks=remarks(scores),
            metrics=metric_table(scores),
            classes=class_table(scores),
            images={name: b64encode(image).decode() for name, image in images.items()},
        )
    )
    write_atomically(path, page.encode("utf-8", "replace"))
