"""python -m surnamer_train.origins"""

from pathlib import Path

import click

from surnamer.commands.terminal import Command
from surnamer.errors import needs_extra

_PATH = click.Path(path_type=Path)


@click.command("python -m surnamer_train.origins", cls=Command)
@click.option("--data", type=_PATH, required=True, help="CSV of surname, nationality and count.")
@click.option("--countries", type=_PATH, required=True, help="CSV of code, group and population.")
@click.option("--recipe", type=_PATH, required=True, help="TOML file of each origin's homes.")
@click.option("--out", type=_PATH, required=True, help="Folder for the tables.")
@click.option("--overwrite", is_flag=True, help="Replace tables that are already there.")
def main(data: Path, countries: Path, recipe: Path, out: Path, overwrite: bool) -> None:
    """Label surnames by origin, and write the tables on which sn-train fits an origin model."""
    with needs_extra("train", "Deriving origins"):
        from surnamer_train.origins.tables import write_tables
    origins = write_tables(data, countries, recipe, out, overwrite=overwrite)
    click.echo(f"Saved {out}: {len(origins.surnames):,} pairs of surname and origin.")


if __name__ == "__main__":
    main()
