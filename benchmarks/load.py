"""Time a first `lodlink load`, with its peak memory, and then the same load again and an export.

Run it as `python -m benchmarks.load --kb NEW_FOLDER PATH...`. The knowledge base stays.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.harness import run_command
from lodlink.kb.info import describe
from lodlink.service import Lodlink


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--kb", required=True, type=Path)
def main(paths: tuple[Path, ...], kb: Path) -> None:
    print(f"Load: {run_command('load', '--kb', kb, *paths, is_quiet=False)}")
    info = describe(Lodlink(kb).kb)
    triples = sum(source.triples for source in info.sources)
    print(
        f"{triples:,} triples from {len(info.sources)} sources, {info.disk_bytes / 1e9:.2f} GB on disk",
        flush=True,
    )
    print(f"The same again: {run_command('load', '--kb', kb, *paths)}")
    with tempfile.TemporaryDirectory(dir=kb.parent) as folder:
        print(f"Export: {run_command('export', '--kb', kb, Path(folder, 'export.nq.zst'))}")


if __name__ == "__main__":
    main()
