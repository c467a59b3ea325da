"""The `gazevote` command. Each command imports its work when it runs, so that `--help` is quick."""

import importlib
import pkgutil
import sys

import typer

from gazevote_bridge.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """Find from eye movements which parts of a listing matter, then highlight them or fade the rest."""


for _module in pkgutil.iter_modules(__path__):
    if _commands := getattr(importlib.import_module(f"{__name__}.{_module.name}"), "app", None):
        app.add_typer(_commands)


def main() -> None:
    try:
        app()
    except UserError as error:
        sys.exit(f"gazevote: {error}")
