"""Time `lodlink load` and measure its peak memory, then the small writes and the export that follow it.

python -m benchmarks.load ../shared/data/kb
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kb.info import describe
from kb.knowledge_base import KnowledgeBase
from lodlink.service import Lodlink
from ontology.vocab import RDFS

COMMAND = "from cli.main import main; main(prog_name='lodlink')"
WITHOUT_INDEX = "import lodlink.service; lodlink.service.derive = lambda draft: None; "


def measure(title: str, program: str, *arguments: object) -> None:
    """Run a command, and print its wall time, its processor time and its largest resident size."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{title} failed")
    wall, processor = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    peak_mib = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    print(f"{title:<28} {wall:8.2f} s {processor:8.2f} s of CPU {peak_mib:7.0f} MiB", flush=True)


def ten_lines(path: Path, version: int) -> Path:
    lines = (f'<http://example.org/{n}> <{RDFS}label> "Acme {version} {n}" .\n' for n in range(10))
    path.write_text("".join(lines))
    return path


def time_small_loads(service: Lodlink, file: Path, count: int) -> None:
    times = []
    for version in range(1, count + 1):
        start = time.perf_counter()
        service.load([ten_lines(file, version)])
        times.append(time.perf_counter() - start)
    tables = len(list(service.kb.current().folder.glob("store/*.sst")))
    print(
        f"{count} edits of it, in Python: median {statistics.median(times) * 1000:.0f} ms, "
        f"slowest {max(times) * 1000:.0f} ms, {tables} table files afterwards"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--kb", type=Path, help="build here and keep it, rather than in a temporary folder")
    parser.add_argument("--store-only", action="store_true", help="leave out the linker's index")
    parser.add_argument("--small-writes", type=int, default=200)
    arguments = parser.parse_args()
    program = WITHOUT_INDEX * arguments.store_only + COMMAND
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.kb or Path(scratch, "kb")
        measure("load", program, "load", "--kb", folder, *arguments.paths)
        info = describe(KnowledgeBase(folder))
        triples = sum(source.triples for source in info.sources)
        print(f"{triples:,} triples from {len(info.sources)} sources, {info.disk_bytes / 1e9:.2f} GB on disk")
        measure("the same load again", program, "load", "--kb", folder, *arguments.paths)
        measure("export", program, "export", "--kb", folder, Path(scratch, "export.nq.zst"))
        small = ten_lines(Path(scratch, "own.nt"), 0)
        measure("load of ten lines", program, "load", "--kb", folder, small)
        service = Lodlink(folder)
        if arguments.store_only:
            service.kb.derive = None
        time_small_loads(service, small, arguments.small_writes)
        measure("drop of ten lines", program, "drop", "--kb", folder, small)


if __name__ == "__main__":
    main()
