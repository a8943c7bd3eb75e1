"""Compiles the linker's loops on another core while the very first run builds its knowledge base."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lodlink.core.compiled import cache_key
from lodlink.core.document import Document, Mention
from lodlink.core.folders import cache_folder
from lodlink.core.tokens import code_points, tokenize
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.layout import TOPICS
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.model import SHIPPED, Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.ranking.passes import Passes
from lodlink.linker.ranking.selectors import select
from lodlink.linker.text.languages import load_language
from lodlink.linker.text.passage import prepare

# This language's tables are empty. The main process makes the English ones meanwhile.
_NO_LANGUAGE = "und"


@contextmanager
def compiling_meanwhile() -> Iterator[bool]:
    """Compile in another process while a block runs, unless that was begun before. Yield whether it does."""
    claim = cache_folder() / "code" / f"warm-up-{cache_key(Linker.link)}"
    try:
        claim.mkdir(parents=True)
    except OSError:
        # The work is claimed, or its result could not be kept.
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
    """Run every step of linking once. An empty index has the types of any other, which is all that counts."""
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
        document = Document("Name", language=_NO_LANGUAGE, mentions=(Mention(0, 4, "Name"),))
        Linker(index, model).link(document, LinkOptions())


if __name__ == "__main__":
    _link_against_nothing()
