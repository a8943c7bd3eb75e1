"""Compiles the linker's loops on another core while the very first run builds its knowledge base."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lodcore.compiled import code_folder

# Its tables are empty, and leave the making of the English ones to the other core.
_NO_LANGUAGE = "und"


@contextmanager
def compiling_meanwhile() -> Iterator[bool]:
    """Run a block beside the compiler, unless the loops are compiled or being compiled. Yield if it runs."""
    claim = code_folder("linker") / "warm-up"
    try:
        claim.mkdir(parents=True)
    except FileExistsError:
        yield False
        return
    # If it fails, the loops are compiled when they are first called, as they would be without it.
    compiler = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield True
        compiler.wait()
    finally:
        compiler.kill()


def _link_against_nothing() -> None:
    """An empty index has the types of any other, so every step compiles on it."""
    from linker.index.arrays import Arrays
    from linker.index.layout import TOPICS
    from linker.index.reader import Index
    from linker.languages import load_language
    from linker.linker import Linker
    from linker.model import SHIPPED, Model
    from linker.options import LinkOptions
    from linker.passage import prepare
    from linker.passes import Passes
    from linker.selectors import select
    from linker.spotting import find_spots
    from lodcore.document import Document, Mention
    from lodcore.tokens import code_points, tokenize

    arrays = Arrays()
    arrays.figures["anchor_units"] = {}
    for name, length in (("prefixes", 1), ("usage", 1), ("idf", 1), ("term_topics", TOPICS)):
        arrays.extend_to(name, length)
    with TemporaryDirectory() as folder:
        arrays.save(Path(folder, "index"))
        index = Index(Path(folder, "index"))
        passage = prepare(code_points("Name"), tokenize("Name"), load_language(_NO_LANGUAGE))
        passes = Passes(passage, find_spots(passage, index), index)
        first, model = passes.first(), Model.load(SHIPPED)
        passes.second(first, select(model.kind, model.first_pass, first.matrix, first.bounds))
        Linker(index, model).link(
            Document("Name", mentions=(Mention(0, 4, "Name"),)), tokenize("Name"), LinkOptions()
        )


if __name__ == "__main__":
    _link_against_nothing()
