"""Samples as text: one JSON object a line."""

from pydantic import BaseModel, FiniteFloat, ValidationError

EXAMPLE = '{"t_ms": 12.5, "x": 0.41, "y": 0.63}'

Row = tuple[float, float | None, float | None]


class _Line(BaseModel, strict=True):
    t_ms: FiniteFloat
    x: float | None
    y: float | None


def parse_line(line: bytes) -> Row:
    """Raises `ValueError` with what is wrong and what is right."""
    try:
        sample = _Line.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{first['loc'][0]}: {first['msg'].lower()}" if first["loc"] else "not a JSON object"
        raise ValueError(f"{fault}. Write each line like {EXAMPLE}") from None
    return sample.t_ms, sample.x, sample.y
