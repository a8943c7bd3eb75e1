"""The `lodlink` group: finds each command, and turns errors into one line."""

import atexit
import gc
import logging
from importlib import import_module
from typing import Any

import click

from lodlink.core.errors import LodlinkError

# Each is `command` in the module of its name, imported only when it runs.
COMMANDS = (
    "annotate", "serve", "load", "fetch", "pull", "query", "info", "drop", "export",
    "copy", "documents", "token", "merge", "evaluate", "train",
)  # fmt: skip


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"lodlink.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (LodlinkError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except SystemError as error:
            if _is_interruption(error):
                raise click.Abort from None
            raise


def _is_interruption(error: BaseException | None) -> bool:
    # Ctrl-C inside a numba function arrives wrapped in SystemErrors.
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


# Click suggests a name for a mistyped one from the keys of `commands`.
@click.group(
    cls=Commands, commands=dict.fromkeys(COMMANDS), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="lodlink")
def main() -> None:
    """Link text to DBpedia, score its sentiment, and publish both as Linked Data.

    \b
    Examples:
      lodlink annotate --text "Barack Obama met Angela Merkel in Berlin."
      lodlink load my-entities.ttl
      lodlink serve
    """
    notices = logging.getLogger("lodlink")
    notices.handlers = [logging.StreamHandler()]
    notices.setLevel(logging.INFO)
    # Collecting numba's objects on the way out would take an eighth of a short run.
    atexit.register(gc.freeze)
