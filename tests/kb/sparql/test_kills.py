import os
import random
import signal
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path

WRITES = "SELECT ?n (COUNT(*) AS ?halves) { VALUES ?half { <urn:left> <urn:right> } ?s ?half ?n } GROUP BY ?n"


def whole_writes(engine):
    rows = engine.values(WRITES, owner=True)
    assert all(row["halves"] == 2 for row in rows)
    return {row["n"] for row in rows}


def test_fifty_kills_lose_no_acknowledged_write_and_show_no_half(engine):
    chance, acknowledged = random.Random(4), set()
    command = [sys.executable, Path(__file__).with_name("endless_writer.py"), engine.kb.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writers:
        for turn in range(50):
            print(turn * 1001, file=writers.stdin, flush=True)
            pid, started = int(writers.stdout.readline()), time.monotonic()
            try:
                acknowledged.add(int(writers.stdout.readline()))
                # However fast the machine is, the kill falls anywhere within the next write.
                kill_at = time.monotonic() + (time.monotonic() - started) * chance.random()
                if turn % 5 == 0:
                    assert whole_writes(engine) >= acknowledged
                time.sleep(max(kill_at - time.monotonic(), 0))
            finally:
                os.kill(pid, signal.SIGKILL)
            acknowledged.update(map(int, takewhile(lambda line: line != "ended -9\n", writers.stdout)))
            assert whole_writes(engine) >= acknowledged
    engine.update("CLEAR NAMED")
    assert len(list((engine.kb.folder / "generations").iterdir())) <= 2
