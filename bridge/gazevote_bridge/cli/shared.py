"""Options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Any


def with_options(
    command: Callable[..., None], build: Callable[..., object], name: str
) -> Callable[..., None]:
    """Gives a command the parameters of `build` as options, and passes it what that returns as `name`."""
    shared = inspect.signature(build).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != name]

    def run(**values: Any) -> None:
        built = build(**{option: values.pop(option) for option in shared})
        command(**{name: built}, **values)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
