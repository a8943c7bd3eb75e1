"""The table of download addresses, and the files that a request picks from it."""

import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import urljoin

from lodlink.core.errors import InputError
from lodlink.core.language_tags import language_tag
from lodlink.kb.remote.backoff import check_address

_KEYS = {"address": str, "dated": str, "md5": str, "sha256": str, "needed": bool, "extra": bool}
_DATED = re.compile(r"\d{4}\.\d\d\.\d\d")


@dataclass(frozen=True)
class Wanted:
    """A file to download."""

    name: str
    language: str
    url: str
    needed: bool
    checksum: tuple[str, str] | None = None
    """The algorithm and the digest."""


def built_in_table() -> str:
    """Return the text of the table that ships."""
    return files("lodlink.kb.remote").joinpath("downloads.toml").read_text(encoding="utf-8")


class AddressTable:
    """The built-in addresses, under a user's overrides."""

    def __init__(self, override: Path | None = None, mirror: str | None = None, release: str | None = None):
        table = tomllib.loads(built_in_table())
        self._files = table["files"]
        if override:
            try:
                own = tomllib.loads(override.read_text(encoding="utf-8-sig"))
                for name, entry in own.pop("files", {}).items():
                    self._override(name, entry)
                if wrong := [key for key in own if not isinstance(table.get(key), type(own[key]))]:
                    raise ValueError(f"{wrong[0]} is no setting, or is not text")
            except (ValueError, AttributeError) as error:
                raise InputError(f"{override} is not a table of addresses: {error}") from None
            table |= own
        self._mirror = (mirror or table["mirror"]).rstrip("/") + "/"
        self._release = release or table["release"]
        check_address(self._mirror)

    def _override(self, name: str, entry: dict[str, object]) -> None:
        for key, value in entry.items():
            if not isinstance(value, str | list if key == "languages" else _KEYS.get(key, ())):
                raise ValueError(f"files.{name}.{key} is no setting, or has the wrong type")
        known = self._files.setdefault(name, {})
        if "address" in entry:
            # They belong to the address that is replaced.
            for key in ("dated", "md5", "sha256"):
                known.pop(key, None)
        known.update(entry)
        if "address" not in known:
            raise ValueError(f"files.{name} has no address")

    def pick(
        self, languages: Sequence[str], extras: Collection[str], without: Collection[str]
    ) -> list[Wanted]:
        """Return the usual files of some languages, with some extras and without others."""
        if unknown := {*extras, *without} - {*self._files, "all"}:
            raise InputError(f"No file is called {min(unknown)}; there are {', '.join(self._files)}")
        tags = list(dict.fromkeys(map(language_tag, languages)))
        usual = [
            name for name, entry in self._files.items() if not entry.get("extra") and "all" not in without
        ]
        names = [name for name in self._files if name in usual or name in extras]
        return [each for name in names if name not in without for each in self._wanted(name, tags)]

    def _wanted(self, name: str, languages: list[str]) -> Iterator[Wanted]:
        entry = self._files[name]
        scope = entry.get("languages", "all")
        if isinstance(scope, list):
            # An extra that exists in one language only is meant whatever the other files' language.
            languages = [str(tag) for tag in scope if entry.get("extra") or tag in languages]
        address = (
            entry.get("dated", entry["address"]) if _DATED.fullmatch(self._release) else entry["address"]
        )
        checksum = next(((kind, entry[kind].lower()) for kind in ("sha256", "md5") if kind in entry), None)
        for language in languages:
            if scope != "other" or language != "en":
                path = address.replace("{language}", language).replace("{release}", self._release)
                url = urljoin(self._mirror, path)
                check_address(url)
                needed = language == "en" or entry.get("needed") or entry.get("extra")
                yield Wanted(name, language, url, bool(needed), checksum)
