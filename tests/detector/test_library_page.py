import re
from pathlib import Path

import gazevote

PAGE = (Path(__file__).parents[2] / "docs/reference/library.md").read_text(encoding="utf-8")


def test_the_examples_print_what_their_comments_say(capsys):
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, flags=re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code) != []


def test_every_public_name_is_on_the_page():
    assert [name for name in gazevote.__all__ if not re.search(rf"\b{name}\b", PAGE)] == []
