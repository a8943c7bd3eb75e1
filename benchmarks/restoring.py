"""Time and memory of exporting many kept posts, restoring them, and merging them into a knowledge base.

Run it as `python -m benchmarks.restoring`. It works in a temporary folder.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.harness import run_command
from benchmarks.writes import keep_in_bulk


@click.command()
@click.option("--posts", default=100_000, show_default=True)
def main(posts: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        kb, copy, backup = (Path(scratch, name) for name in ("kb", "copy", "backup.nq.zst"))
        keep_in_bulk(kb, posts)
        steps = {
            "Export": ("export", "--kb", kb, backup),
            "Restore into an empty folder": ("load", "--kb", copy, backup),
            "Merge, with every document equal": ("load", "--kb", kb, backup),
            "Merge as a collection": ("load", "--kb", kb, "--collection", "copy", backup),
        }
        for name, arguments in steps.items():
            print(f"{name}: {run_command(*arguments)}")


if __name__ == "__main__":
    main()
