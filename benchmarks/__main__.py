"""Every speed goal in one table."""

import importlib
import sys

from benchmarks.table import Row, show

_TOPICS = ("library_speed", "analyze_speed", "live_latency", "live_load", "page_cost", "report_speed", "soak")

rows: list[Row] = []
for topic in _TOPICS:
    print(f"Measuring {topic} ...", file=sys.stderr)
    rows += importlib.import_module(f"benchmarks.{topic}").rows()
show(rows)
