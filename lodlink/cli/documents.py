"""`lodlink documents`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lodlink.cli.options import kb_option
from lodlink.core.wording import counted

if TYPE_CHECKING:
    from lodlink.kb.kept.managing import KeptDocument


@click.command("documents")
@click.argument("action", default="list", type=click.Choice(["list", "publish", "unpublish", "delete"]))
@click.argument("ids", nargs=-1)
@kb_option
@click.option("--all", "everything", is_flag=True, help="Act on every kept document.")
@click.option("--collection", metavar="NAME", help="Only the documents whose ids begin with NAME/.")
@click.option("--json", "as_json", is_flag=True, help="List as JSON Lines.")
def command(
    action: str,
    ids: tuple[str, ...],
    kb: Path | None,
    everything: bool,
    collection: str | None,
    as_json: bool,
) -> None:
    """List, publish, unpublish or delete kept documents.

    A document that `lodlink annotate --keep` stored is private until it is published.
    Deleting one also erases its text from the knowledge base's files.

    \b
    Examples:
      lodlink documents
      lodlink documents publish report-1 report-2
      lodlink documents unpublish --collection january
      lodlink documents delete --all
    """
    from lodlink.kb.kept import managing
    from lodlink.kb.sparql.engine import configured_iri_map
    from lodlink.service import Lodlink

    if action != "list" and ((ids and everything) or not (ids or everything or collection)):
        raise click.UsageError("Give the ids of documents, --collection or --all.")
    service = Lodlink(kb)
    service.kb.require_stored()
    if action == "list":
        generation, iri_map = service.kb.current(), configured_iri_map(service.settings)
        wanted = {managing.full_id(id, collection) for id in ids}
        for entry in managing.iter_documents(generation.store, private=True, collection=collection):
            if not wanted or entry.id in wanted:
                click.echo(_line(entry._replace(iri=iri_map.public(entry.iri)), as_json))
        return
    count = managing.ACTIONS[action](service.kb, ids or None, collection=collection)
    click.echo(f"{action.removesuffix('e').capitalize()}ed {counted(count, 'document')}.", err=True)


def _line(entry: "KeptDocument", as_json: bool) -> str:
    if as_json:
        return json.dumps(entry._asdict(), ensure_ascii=False)
    id = entry.id if entry.id.isprintable() else repr(entry.id)
    return "\t".join([id, "published" if entry.published else "private", entry.kept or "", entry.iri])
