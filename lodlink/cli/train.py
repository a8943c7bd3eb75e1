"""`lodlink train`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lodlink.cli.options import kb_option

_FILE = click.Path(exists=True, path_type=Path)
_BASELINES = {"frequent": "uri_frequency", "random": None}


@click.command("train")
@click.argument("gold", nargs=-1, required=True, type=_FILE)
@kb_option
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model's file."
)
@click.option(
    "--partial", multiple=True, type=_FILE, help="Gold that leaves some names unmarked. May be repeated."
)
@click.option(
    "--selector",
    type=click.Choice(["mlp", "svm", "trees", *_BASELINES]),
    default="mlp",
    show_default=True,
    help="What chooses among candidates. `frequent` and `random` are baselines.",
)
def command(
    gold: tuple[Path, ...], kb: Path | None, output: Path, partial: tuple[Path, ...], selector: str
) -> None:
    """Train a model on gold in NIF, JSON Lines or GATE XML.

    \b
    Examples:
      lodlink train news.jsonl tweets/ -o model.npz
      LODLINK_MODEL=model.npz lodlink evaluate held-out.jsonl
    """
    from lodlink import Lodlink
    from lodlink.documents.gold import read_gold
    from lodlink.linker.evaluation.conditions import single_score
    from lodlink.linker.model import Model
    from lodlink.linker.training.fit import THRESHOLD, fit_selectors, fit_taggers
    from lodlink.linker.training.tagger import common_words
    from lodlink.linker.training.training_set import ablated_indexes, training_examples

    complete, incomplete = ([each for path in paths for each in read_gold(path)] for paths in (gold, partial))
    service = Lodlink(kb)
    service.kb.note_starter()
    with TemporaryDirectory(dir=output.parent) as scratch:
        indexes = ablated_indexes(service.linker().index, service.kb.current().store, Path(scratch))
        tagger, examples = fit_taggers(
            training_examples(complete, incomplete, indexes), common_words(complete)
        )
        if selector in _BASELINES:
            model = single_score(Model(tagger, selector, {}, {}, THRESHOLD), _BASELINES[selector])
        else:
            model = fit_selectors(tagger, examples, selector)
    model.save(output)
    click.echo(f"Wrote {output}. Use it with LODLINK_MODEL={output}.", err=True)
