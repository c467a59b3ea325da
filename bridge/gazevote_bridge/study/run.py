"""A study at the desk: checks first, then the session, then the tables."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.table import Table

from gazevote.errors import UserError
from gazevote_bridge.browser.window import bridge_and_window
from gazevote_bridge.install.console import wait_until_told
from gazevote_bridge.install.lock import sole_use
from gazevote_bridge.install.paths import data_folder
from gazevote_bridge.server.bridge import BridgeConfig
from gazevote_bridge.sites import serve_site
from gazevote_bridge.study.design import Study
from gazevote_bridge.study.file import address, load_study
from gazevote_bridge.study.folder import StudyFolder
from gazevote_bridge.study.session import Session
from gazevote_bridge.study.tables import write_tables
from gazevote_bridge.study.withdrawal import forget_last_session, other_files, withdraw


@contextmanager
def listings(study: Study, beside: Path) -> Iterator[dict[str, str]]:
    """The address of each listing, while a demo site is served. `beside` is the study file's folder."""
    if not study.pages.demo:
        yield {url: address(url, beside) for url in study.pages.urls}
        return
    with serve_site(study.pages.site) as site:
        query = f"seed={study.seed}&buttons=0&long=0"
        yield {str(number): f"{site}/listing/{number}?{query}" for number in range(1, study.trials + 1)}


def run_study(file: Path | None, out: Path, configure: Callable[[Path], BridgeConfig], port: int) -> None:
    """`configure` opens the source, for a bridge that keeps its data in the given folder."""
    study, folder = load_study(file), StudyFolder(out)
    config = configure(_home())
    gaze = config.source.profile_name
    progress = folder.admit(config.participant, study, gaze, config.settings)
    name, tell = progress.participant, config.tell
    if others := [
        each.participant for each in folder.everyone() if not each.finished and each.participant != name
    ]:
        tell(f"Others who have not finished: {', '.join(others)}")
    for logged in progress.incidents:
        if logged.incident == "replaced":
            tell(logged.detail)
    if not progress.finished:
        with sole_use(config.home):
            forget_last_session(config.home)
        tell(f"Participant {name}: {len(progress.trials)} of {study.trials} trials done. Ctrl-C interrupts.")
        with (
            listings(study, file.parent if file else Path()) as urls,
            # The bridge stores the code that it is given, and there is no consent yet.
            bridge_and_window(replace(config, participant=None, is_study=True), port) as (running, browser),
        ):
            session = Session(running, folder, progress, urls)
            # An exception in the middle of a call to Playwright would leave it unable to close the browser.
            endings = (signal.SIGINT, signal.SIGTERM)
            for ending in endings:
                signal.signal(ending, lambda *_: session.stop.set())
            for _ in session.steps(browser):
                pass
        for ending in endings:
            signal.signal(ending, signal.default_int_handler)
    if not progress.consented:
        tell("Consent was not given, and nothing was stored.")
        return
    if progress.finished:
        tell(f"{name} has finished.")
    else:
        tell(f"{name} has done {len(progress.trials)} of {study.trials}. Resume with --participant {name}")
    try:
        show_tables(out)
    except UserError as error:
        # Most often a spreadsheet has one open, and another --out would split the study.
        cause = str(error).replace(", or choose another --out", "")
        raise UserError(f"{cause} The session is saved, and --tables writes the tables again.") from None


def run_withdrawal(out: Path, participant: str) -> None:
    folder = StudyFolder(out)
    with sole_use(_home()):
        code = withdraw(folder, _home(), participant)
    print(f"{code} is removed from {out}, and that code is retired.")
    print("Any evaluation, analysis or report there that held their data is deleted. Make those again.")
    print("The study's browser starts anew, so answer any cookie banner in a dry run.")
    show_tables(out)
    if others := other_files(folder):
        print(f"Not gazevote's to delete, but check them for {code}: {', '.join(others)}")
    print("Delete any copies, reports and analyses that you keep elsewhere.")


def show_tables(out: Path) -> None:
    wait_until_told()
    with Console(stderr=True).status("Writing the tables"):
        summary = write_tables(StudyFolder(out))
    table = Table(*summary.columns, box=None)
    for row in summary.rows():
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    console = Console(markup=False, highlight=False, emoji=False)
    if table.row_count:
        console.print(table)
    console.print(
        f"The tables are in {out}" if summary.width else "Nobody is left, so there are no tables.",
        soft_wrap=True,
    )


def _home() -> Path:
    """Apart from everyday profiles. Its browser keeps the lab's choice of display, and sites' cookies."""
    home = data_folder() / "study"
    home.mkdir(exist_ok=True)
    return home
