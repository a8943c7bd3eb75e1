"""Nothing that is compiled from the lexicons may be used once it is stale or damaged."""

import subprocess
import sys
from pathlib import Path

import pytest

from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.fingerprints import package_files
from lodlink.lexicon_rdf.sentiment.version import COMPILED_FROM, phrases_version


def keys_after_editing(monkeypatch, name):
    """Return both keys as they are when a file has one digit changed, which keeps its size."""
    read = Path.read_bytes

    def edited(path):
        return read(path).replace(b"1", b"2", 1) if path.as_posix().endswith(name) else read(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", edited)
        patch.setattr(builtin, "fingerprint", builtin.fingerprint.__wrapped__)
        return builtin.fingerprint(), phrases_version.__wrapped__()


@pytest.mark.parametrize(
    "name",
    ["vader_lexicon.txt", "de-sentiment.xml", "hi.toml", "density.py", "gaussian.py", "ontolex.py"],
)
def test_both_keys_change_with_what_the_lexicons_are_made_from(monkeypatch, name):
    fingerprint, version = keys_after_editing(monkeypatch, name)
    assert fingerprint != builtin.fingerprint()
    assert version != phrases_version()


@pytest.mark.parametrize("name", ["cues/en.toml", "phrases.py", "core/tokens.py", "core/hashing.py"])
def test_the_version_changes_with_what_phrases_are_made_from(monkeypatch, name):
    assert keys_after_editing(monkeypatch, name)[1] != phrases_version()


def test_the_fingerprint_covers_every_module_that_building_imports():
    script = (
        "import sys; from lodlink.lexicon_rdf import builtin; next(builtin.triples());"
        "print(*(m.__file__ for name, m in sys.modules.items() if name.startswith('lodlink.')), sep='\\n')"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    imported = {Path(line).resolve() for line in output.splitlines() if not line.endswith("__init__.py")}
    covered = package_files(*builtin.BUILT_FROM, "lexicon_rdf/fingerprints.py")
    assert {
        path for path in imported - {path.resolve() for path in covered} if path.parent.name != "core"
    } == set()


def test_no_pattern_has_lost_its_files():
    assert [pattern for pattern in (*builtin.BUILT_FROM, *COMPILED_FROM) if not package_files(pattern)] == []


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("en.npy", lambda data: data[:128] + bytes(len(data) - 128)),
        ("en.npy", lambda data: data[:1000]),
        ("en.npy", None),
        ("checksums.json", lambda data: b"{}"),
        ("checksums.json", lambda data: data[:5]),
    ],
)
def test_damaged_phrases_are_compiled_again(base, write, name, damage):
    base.load(write("own.csv", "word,score\nzorpy,2\nblarg,-2\n"), language="en")
    (file,) = base.kb.current().folder.glob(f"sentiment-*/{name}")
    data = file.read_bytes()
    file.unlink()
    if damage:
        file.write_bytes(damage(data))
    assert base.polarity("How zorpy") > 0
    base.load(write("other.csv", "word,score\nдобър,2\nлош,-2\n"), language="bg")
    (mended,) = base.kb.current().folder.glob("sentiment-*/en.npy")
    assert name != "en.npy" or mended.read_bytes() == data
    assert base.polarity("How zorpy") > 0
