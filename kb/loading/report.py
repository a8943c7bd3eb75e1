"""What a load did, as figures and in words."""

from dataclasses import dataclass, field

from lodlink.core.wording import counted
from lodlink.kb.store.catalogue import Source


@dataclass
class LoadReport:
    """What a load did. `str` gives the summary that the command prints."""

    loaded: list[Source] = field(default_factory=list)
    """The sources that are new or were replaced."""
    unchanged: list[Source] = field(default_factory=list)
    removed: int = 0
    """How many triples went with the sources that were replaced, or with the starter."""
    restored: int = 0
    """How many triples came back that updates had deleted, or that an export held outside its sources."""
    left_deleted: int = 0
    """How many of the files' triples were not added again, because updates had deleted them."""
    dropped_starter: bool = False
    documents: int = 0
    """How many kept documents came in from exports."""
    replaced_documents: int = 0
    """How many of those took the place of a kept one."""
    made_private: int = 0
    """How many of those were published in their export, and are private here."""
    unchanged_documents: int = 0
    annotated_otherwise: list[str] = field(default_factory=list)
    """The ids of documents that stay as they are kept, though an export has the text with other details."""

    @property
    def triples(self) -> int:
        return sum(source.triples for source in self.loaded)

    @property
    def bad_lines(self) -> int:
        return sum(source.bad_lines for source in self.loaded)

    def __str__(self) -> str:
        return "\n".join([self._summary(), *self._remarks()])

    def _summary(self) -> str:
        loaded = f"{counted(self.triples, 'triple')} from {counted(len(self.loaded), 'source')}"
        parts = {
            f"loaded {loaded}": self.loaded,
            f"restored {counted(self.restored, 'triple')}": self.restored,
            f"restored {counted(self.documents, 'document')}": self.documents,
            f"replaced {counted(self.replaced_documents, 'kept document')}": self.replaced_documents,
            f"removed {counted(self.removed, 'old triple')}": self.removed,
            f"skipped {counted(self.bad_lines, 'bad line')}": self.bad_lines,
            f"{counted(len(self.unchanged), 'source')} unchanged": self.unchanged,
            f"{counted(self.unchanged_documents, 'document')} unchanged": self.unchanged_documents,
        }
        summary = "; ".join(part for part, applies in parts.items() if applies)
        return f"{summary.capitalize() or 'Nothing changed'}."

    def _remarks(self) -> list[str]:
        remarks = []
        if self.dropped_starter:
            remarks.append("The starter was dropped; `lodlink load --starter` adds it again for good.")
        if self.left_deleted:
            remarks.append(
                f"Left out {counted(self.left_deleted, 'triple')} that updates had deleted; "
                "`lodlink load --replace` brings deleted triples back."
            )
        if self.made_private:
            remarks.append(
                f"{counted(self.made_private, 'published document')} came back private; "
                "`lodlink documents publish` makes documents public."
            )
        if ids := self.annotated_otherwise:
            remarks.append(
                f"Left out {counted(len(ids), 'document')} that the export has with the kept text but other "
                f"annotations, such as {min(ids)!r}; --replace takes the export's, --collection keeps both."
            )
        return remarks
