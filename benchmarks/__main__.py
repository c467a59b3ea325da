"""Every speed goal in one table."""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.table import Row, show

_TOPICS = ("library_speed", "analyze_speed", "live_latency", "live_load", "page_cost", "report_speed", "soak")
_MEASURE = "import pickle, sys, benchmarks.{0} as topic; pickle.dump(topic.rows(), open(sys.argv[1], 'wb'))"

rows: list[Row] = []
with tempfile.TemporaryDirectory() as folder:
    for topic in _TOPICS:
        print(f"Measuring {topic} ...", file=sys.stderr)
        # In a process of its own, so that no topic's memory is in another's figures.
        subprocess.run([sys.executable, "-c", _MEASURE.format(topic), Path(folder, topic)], check=True)
        rows += pickle.loads(Path(folder, topic).read_bytes())
show(rows)
