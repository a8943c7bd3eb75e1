"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lodlink.core.settings import SENTIMENT_MODELS

kb_option = click.option(
    "--kb",
    type=click.Path(file_okay=False, path_type=Path),
    help="Knowledge base folder. Default: LODLINK_KB, else your data folder.",
)
sentiment_model_option = click.option(
    "--sentiment-model",
    type=click.Choice(SENTIMENT_MODELS, case_sensitive=False),
    help="What scores mentions. `deep` is more accurate and far slower. Default: fast.",
)


def comma_list(metavar: str) -> dict[str, Any]:
    """Return the settings of an option that may be repeated, or given several values with commas."""

    def split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        from lodlink.documents.records import split_list

        return split_list(values)

    return {"multiple": True, "metavar": metavar, "callback": split}


class_option = click.option(
    "--class",
    "classes",
    **comma_list("CLASS"),
    help="Keep members of this class and its subclasses: Person, dbo:City or an IRI. May be repeated.",
)


def subset_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--top` and `--class`."""
    top = click.option("--top", type=click.IntRange(1), metavar="N", help="Keep the N most linked entities.")
    return top(class_option(function))


def refuse_options(case: str, *names: str) -> None:
    """Refuse options that were given and would have no effect."""
    for name in names:
        if click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.ClickException(f"--{name.replace('_', '-')} does not apply to {case}.")
