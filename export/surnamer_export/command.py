"""sn-export"""

from pathlib import Path

import click

from surnamer.commands.terminal import Command
from surnamer.errors import needs_extra
from surnamer_export import WEIGHT_KINDS, WeightKind
from surnamer_train.config import DEFAULT_RUN


@click.command("sn-export", cls=Command)
@click.argument("run", type=click.Path(path_type=Path), default=DEFAULT_RUN)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Bundle folder.  [default: RUN/bundle]"
)
@click.option("--opset", type=int, default=17, show_default=True, help="ONNX opset, 17 or later.")
@click.option(
    "--weights",
    type=click.Choice(WEIGHT_KINDS),
    help="How weights are stored; arithmetic is float32 either way.  "
    "[default: float32, or as in the bundle that --init named]",
)
@click.option("--overwrite", is_flag=True, help="Replace a bundle that is already there.")
def main(
    run: Path, out: Path | None, opset: int, weights: WeightKind | None, overwrite: bool
) -> None:
    """Turn the training run RUN (default: runs/latest) into a bundle that runs without torch."""
    with needs_extra("train", "sn-export"):
        from surnamer_export.exporting import export
    out = out or run / "bundle"
    agreement = export(run, out, opset=opset, weights=weights, overwrite=overwrite)
    click.echo(
        f"Wrote {out} (opset {opset}, {agreement.weights}). "
        f"Against torch on {agreement.names:,} names: "
        f"probabilities differ by at most {agreement.largest_difference:.1e}, "
        f"{agreement.changed_top_answers:.2%} of top answers change.\n"
        f"Try it: sn-predict --model {out} Smith"
    )
