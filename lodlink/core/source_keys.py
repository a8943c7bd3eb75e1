"""Keys that change whenever the source behind a cached result does."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

_PACKAGE = Path(__file__).parents[1]
_DATA_SUFFIXES = (".csv", ".json", ".toml", ".tsv", ".txt")
# Parsing every module would add a tenth of a second to each start.
_IMPORT = re.compile(r"\n *(?:from lodlink([\w.]*) import (\([^)]*|.*)|import lodlink([\w.]*))")
# What stores a result has no say in it.
_STORAGE = {_PACKAGE / "core" / "files.py", _PACKAGE / "core" / "folders.py"}


@cache
def source_key(module: Path) -> str:
    """Return a hash of a module's source, of all that it imports from lodlink, and of their data files."""
    modules = dependencies(module)
    files = modules.union(*(_data_files(folder) for folder in {each.parent for each in modules}))
    return xxh3_64(b"".join(sorted(map(_digest, files)))).hexdigest()


def dependencies(module: Path) -> set[Path]:
    """Return a module and the modules of lodlink that it imports, directly or through others."""
    found, waiting = {module}, [module]
    while waiting:
        new = _imports(waiting.pop()) - found - _STORAGE
        found |= new
        waiting += new
    return found


@cache
def _imports(module: Path) -> frozenset[Path]:
    found = set()
    for package, names, whole in _IMPORT.findall("\n" + module.read_text("utf-8")):
        parent = _file_of(package or whole)
        if parent is not None and parent.name == "__init__.py" and names:
            # Each name is a module of the package, or else something that the package itself defines.
            bare = re.sub(r"#.*|\bas \w+", "", names)
            found |= {_file_of(f"{package}.{name}") or parent for name in re.findall(r"\w+", bare)}
        elif parent is not None:
            found.add(parent)
    return frozenset(found)


@cache
def _file_of(name: str) -> Path | None:
    path = _PACKAGE.joinpath(*name.split("."))
    return next((file for file in (path / "__init__.py", Path(f"{path}.py")) if file.is_file()), None)


@cache
def _data_files(folder: Path) -> tuple[Path, ...]:
    """Return the data files beside a module, and those in folders there that are no packages."""

    def listed() -> Iterator[Path]:
        for path in folder.iterdir():
            if path.suffix in _DATA_SUFFIXES:
                yield path
            elif path.name.isalpha() and path.is_dir() and not (path / "__init__.py").exists():
                yield from _data_files(path)

    return tuple(listed()) if folder.is_relative_to(_PACKAGE) else ()


@cache
def _digest(file: Path) -> bytes:
    return xxh3_64(file.name.encode() + b"\0" + file.read_bytes()).digest()
