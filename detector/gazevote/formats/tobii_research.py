"""Tables of the dictionaries that `tobii-research` sends: a key a column, with points as `(0.41, 0.63)`."""

from collections.abc import Iterator

import polars as pl

from gazevote.formats import exports, eyes
from gazevote.formats.base import ReadOptions, in_time_order, screen_px, split_trials, without_empty
from gazevote.formats.eyes import EYES
from gazevote.formats.gaze_trial import GazeTrial
from gazevote.tables.table import Table

_CLOCKS = ("device_time_stamp", "system_time_stamp")
_GAZE = "gaze_point_on_display_area"
_TARGET, _ORIGIN = (f"gaze_{what}_in_user_coordinate_system" for what in ("point", "origin"))
_POINTS = {
    f"{eye}_{key}": axes for eye in EYES for key, axes in ((_GAZE, "xy"), (_TARGET, "xyz"), (_ORIGIN, "xyz"))
}


def recognises(keys: list[str]) -> bool:
    return any(key.startswith((f"left_{_GAZE}", f"right_{_GAZE}")) for key in keys)


def read(table: Table, options: ReadOptions) -> Iterator[GazeTrial]:
    if not any(map(table.has, _CLOCKS)):
        table.require(_CLOCKS[0])
    for eye in EYES:
        if table.has(f"{eye}_{_GAZE}_x") or table.has(f"{eye}_{_GAZE}_y"):
            table.require(f"{eye}_{_GAZE}_x", f"{eye}_{_GAZE}_y")
    width_px, height_px = screen_px(table, options)
    text = ["participant", "trial", *(f"{eye}_gaze_point_validity" for eye in EYES)]
    numbers = [*_CLOCKS, *(f"{point}_{axis}" for point, axes in _POINTS.items() for axis in axes)]
    numbers += [f"{eye}_pupil_diameter" for eye in EYES]
    frame = pl.concat(
        _unpack(table, block)
        .with_columns(column for eye in EYES for column in _eye(eye, width_px, height_px))
        .select(
            "row",
            "participant",
            "trial",
            *_CLOCKS,
            *map(eyes.mean_of_eyes, ("x", "y", "x_mm", "distance_mm")),
            eyes.mean_of_eyes("pupil_diameter").alias("pupil_size"),
        )
        for block in table.blocks(text, numbers, logged=True, raw=list(_POINTS))
    )
    # A clock that was saved as 1.56466617033e+15 has lost its last digits.
    clock = max(_CLOCKS, key=lambda name: frame[name].drop_nulls().n_unique())
    frame = frame.with_columns(t_ms=pl.col(clock) / 1000)
    frame = without_empty(frame, "participant", "trial", "t_ms", "x", "y", "x_mm", "distance_mm")
    whole_scale = eyes.measured_scale(frame)
    for participant, name, rows in split_trials(table, frame):
        rows = in_time_order(table, rows)
        scale = eyes.measured_scale(rows) or whole_scale
        yield exports.exported_trial(
            participant, name, rows, px_per_degree=scale, screen_px=options.screen_px
        )


def _unpack(table: Table, block: pl.DataFrame) -> pl.DataFrame:
    """A column for each axis, as some dumps have it already."""
    for point, axes in _POINTS.items():
        if table.has(point):
            parts = pl.col(point).str.strip_chars("()[] ").str.splitn(",", len(axes))
            block = block.with_columns(parts.alias("parts")).with_columns(
                pl.col("parts")
                .struct[at]
                .str.strip_chars()
                .cast(pl.Float64, strict=False)
                .alias(f"{point}_{axis}")
                for at, axis in enumerate(axes)
            )
            unread = pl.any_horizontal(pl.col(f"{point}_{axis}").is_null() for axis in axes)
            problem = f"has no point of {len(axes)} numbers in {point}. Mend it, or delete the row."
            table.refuse(block.filter(unread), pl.col(point).str.contains(r"\d"), problem)
    return block


def _eye(eye: str, width_px: int, height_px: int) -> Iterator[pl.Expr]:
    def axis(point: str, name: str) -> pl.Expr:
        return pl.col(f"{eye}_{point}_{name}")

    flagged = pl.col(f"{eye}_gaze_point_validity").str.contains(r"(?i)^(0([.,]0*)?|false)$").fill_null(False)
    valid = ~flagged & axis(_GAZE, "x").is_finite() & axis(_GAZE, "y").is_finite()
    dx, dy, dz = (axis(_TARGET, name) - axis(_ORIGIN, name) for name in "xyz")
    values = {
        "x": axis(_GAZE, "x") * width_px,
        "y": axis(_GAZE, "y") * height_px,
        "x_mm": axis(_TARGET, "x"),
        "distance_mm": (dx**2 + dy**2 + dz**2).sqrt(),
    }
    return (
        pl.when(valid).then(value.fill_nan(None)).alias(f"{eye}_{name}") for name, value in values.items()
    )
