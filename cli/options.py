"""Options that several commands share."""

from pathlib import Path

import click

kb_option = click.option(
    "--kb",
    type=click.Path(file_okay=False, path_type=Path),
    help="Knowledge base folder. Default: LODLINK_KB, else your data folder.",
)
