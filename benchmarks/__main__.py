"""Time each feature through Python, the command line and HTTP, on a small input and a large one.

Give WORDS to time only the features whose names have one of them. KB is not changed.
"""

import statistics
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click

from benchmarks.features import Feature, Features, Ways
from benchmarks.harness import Client, kb_option, run_command, scratch_copy, seconds_of
from lodlink import Lodlink
from tests.serving import running_server

INTERFACES = ("python", "command", "http")
SMALL_RUNS = {"python": 9, "command": 1, "http": 9}

Timer = Callable[[Ways], float]


def small_cell(feature: Feature, interface: str, time: Timer) -> str:
    """Return the median milliseconds, after one job that warms up what a running program has warm."""
    if not getattr(first := feature.make(False), interface):
        return ""
    if interface != "command":
        time(first)
    return f"{1000 * statistics.median(time(feature.make(False)) for _ in range(SMALL_RUNS[interface])):,.1f}"


def large_cell(feature: Feature, time: Timer) -> str:
    ways = feature.make(True)
    return f"{float(f'{ways.amount / time(ways):.3g}'):,.10g}"


def print_row(*cells: str) -> None:
    name, *figures = cells
    print(f"| {name:22} |", *(f"{figure:>12} |" for figure in figures), flush=True)


@click.command(help=__doc__)
@click.argument("words", nargs=-1)
@kb_option
def main(words: tuple[str, ...], kb: Path) -> None:
    with scratch_copy(kb) as copy, running_server(copy) as server:

        def over_http(ways: Ways) -> float:
            with closing(Client(server.port)) as client:
                return seconds_of(lambda: list(map(client.send, ways.http)))

        timers: dict[str, Timer] = {
            "python": lambda ways: seconds_of(ways.python),
            "command": lambda ways: run_command(*ways.command).seconds,
            "http": over_http,
        }
        print_row(
            "Feature", "Python, ms", "Command, ms", "HTTP, ms", "Large, in", "Python", "Command", "HTTP"
        )
        features = Features(Lodlink(copy), server.token, copy.parent)
        for row, feature in enumerate(features):
            if words and not any(word.lower() in feature.name.lower() for word in words):
                continue
            cells = []
            for name in INTERFACES:
                features.rewind(row)
                small = small_cell(feature, name, timers[name])
                features.rewind(row + 100)
                cells.append((small, small and large_cell(feature, timers[name])))
            smalls, larges = zip(*cells, strict=True)
            print_row(feature.name, *smalls, f"{feature.unit}/s", *larges)


if __name__ == "__main__":
    main()
