import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/how-to/test-with-synthetic-gaze.md"


def test_the_how_tos_example_passes_in_a_project_of_its_own(tmp_path):
    example = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "test_site.py").write_text(example, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--strict-markers"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout
