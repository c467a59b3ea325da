import pytest

from gazevote_bridge.study.file import load_study


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """The study that a file with this text, or these bytes, describes."""
    path = tmp_path_factory.mktemp("study") / "study.toml"
    (path.parent / "page.html").touch()
    (path.parent / "bad.json").write_text('{"version": 1, "site": "", "rules": [{"aoi": "price"}]}')

    def study(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogatepass"))
        return load_study(path)

    return study
