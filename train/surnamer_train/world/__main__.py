"""python -m surnamer_train.world WORLD --out FOLDER"""

from pathlib import Path

import click

from surnamer.errors import SurnamerError
from surnamer_train.world.preparing import FILES, prepare


@click.command()
@click.argument("world", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--without", multiple=True, help="A source to hold out. May be repeated.")
def main(world: Path, out: Path, without: tuple[str, ...]) -> None:
    """Make the training tables from WORLD, a folder with sources/, mix.csv and countries.csv."""
    try:
        prepare(world, out, without)
    except (SurnamerError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {' and '.join(FILES.values())} in {out}.")


if __name__ == "__main__":
    main()
