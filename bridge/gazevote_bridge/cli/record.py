"""`gazevote record`: start, stop, list, delete and export recordings."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from gazevote.wording import count
from gazevote_bridge.cli.bridge_options import Port
from gazevote_bridge.install.paths import data_folder
from gazevote_bridge.protocol.constants import DEFAULT_PORT

record = typer.Typer(no_args_is_help=True, help="Start, stop, list, delete and export recordings.")
app = typer.Typer()
app.add_typer(record, name="record")

_REPLAY_S = 600
"""To find a recording's trials, the bridge replays it."""
_CONSENT = (
    "A recording keeps all gaze on the tracked display, and the addresses, layout and clicks of the pages of "
    "switched-on sites{pictures}. Has the participant agreed to that?"
)


@record.command()
def start(
    name: Annotated[str | None, typer.Argument(help="Default: the date and time.")] = None,
    participant: Annotated[str | None, typer.Option(help="Who it is. They become the active one.")] = None,
    fresh: Annotated[
        bool | None, typer.Option("--fresh/--no-fresh", help="First delete their trials and pins.")
    ] = None,
    screenshots: Annotated[bool, typer.Option("--screenshots", help="Keep pictures of the pages.")] = False,
    consent: Annotated[
        bool, typer.Option("--consent", help="The participant has agreed. Nothing is asked.")
    ] = False,
    port: Port = DEFAULT_PORT,
) -> None:
    """Have the running bridge record."""
    status = _ask(port, "status", {})
    if not consent:
        typer.confirm(_CONSENT.format(pictures=", with screenshots" if screenshots else ""), abort=True)
        participant = participant or typer.prompt("Who is it? A name or a code")
    participant = (participant or status["choices"]["participant"]).strip()
    if fresh is None and not consent and participant in status["participants"]:
        earlier = _earlier(port, participant) or "nothing but the page in view"
        fresh = typer.confirm(
            f"Learned of {participant} so far: {earlier}. Delete that, and start fresh?", default=None
        )
    request = {"name": name, "participant": participant, "fresh": bool(fresh), "screenshots": screenshots}
    path = _ask(port, "recording/start", {"consent": True, **request})
    # Not on stdout, from which scripts take the path.
    earlier = _earlier(port, participant)
    carried = f" Their profile goes on from {earlier}. For somebody else, give --participant or --fresh."
    typer.echo(f"The participant is {participant}.{carried if earlier and fresh is None else ''}", err=True)
    typer.echo(f"Recording to {path}")


@record.command()
def stop(port: Port = DEFAULT_PORT) -> None:
    """End the recording."""
    typer.echo(f"Saved {_ask(port, 'recording/stop', {})}")


@record.command("list")
def list_recordings() -> None:
    """Show the recordings on this machine."""
    from rich.console import Console
    from rich.table import Table

    from gazevote_bridge.recordings.folder import RecordingsFolder

    folder = RecordingsFolder(data_folder())
    table = Table("Name", "Participant", "Started", "Minutes", "MB", box=None)
    for entry in folder.entries():
        minutes, megabytes = f"{entry.seconds / 60:.1f}", f"{entry.bytes / 1e6:.1f}"
        participants = ", ".join(entry.participants)
        table.add_row(entry.name, participants, entry.started or entry.problem, minutes, megabytes)
    Console(markup=False, emoji=False).print(table if table.row_count else "No recordings.")
    typer.echo(f"Folder: {folder.folder}")


@record.command()
def delete(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    unlearn: Annotated[
        bool | None, typer.Option("--unlearn/--no-unlearn", help="Also delete what was learned from it.")
    ] = None,
    port: Port = DEFAULT_PORT,
) -> None:
    """Delete a recording for good."""
    from gazevote_bridge.recordings.folder import RecordingsFolder

    folder = RecordingsFolder(data_folder())
    path = folder.find(name)
    if not yes:
        typer.confirm(f"Delete {path.stem} for good?", abort=True)
        if unlearn is None:
            unlearn = typer.confirm("Also delete what was learned from it?", default=True)
    if unlearn:
        typer.echo(f"Deleted {path}, and {count(_delete_and_unlearn(name, port), 'learned trial')}")
        return
    folder.delete(name)
    typer.echo(f"Deleted {path}")
    typer.echo("What was learned from it stays, until you forget it in the side panel.", err=True)


@record.command()
def export(
    recording: Annotated[str, typer.Argument(help="A file, or a name from the list.")],
    out: Annotated[Path, typer.Option(help="A .csv or .parquet file.")],
) -> None:
    """Write a recording's samples as the plain table, in page pixels."""
    from gazevote_bridge.recordings.export import export_samples
    from gazevote_bridge.recordings.folder import RecordingsFolder

    typer.echo(export_samples(RecordingsFolder(data_folder()).resolve(Path(recording)), out))


def _delete_and_unlearn(name: str, port: int) -> int:
    """Returns how many trials the profiles lost."""
    from gazevote_bridge.recordings.folder import RecordingsFolder, is_in_use
    from gazevote_bridge.server.profile_store import ProfileStore

    folder, profiles = RecordingsFolder(data_folder()), data_folder() / "profiles.db"
    # A running bridge holds the profiles in memory, and would write the trials back.
    if profiles.exists() and is_in_use(profiles):
        return int(_ask(port, "recording/delete", {"name": name, "unlearn": True}, _REPLAY_S))
    with closing(ProfileStore(profiles)) as store:
        trial_ids = folder.trial_ids(name)
        folder.delete(name)
        return store.unlearn(trial_ids)


def _earlier(port: int, participant: str) -> str:
    """Such as "3 trials and 1 pin", or nothing."""
    sites = [site for site in _ask(port, "learned", {}) if site["participant"] == participant]
    trials, pins = sum(site["trials"] for site in sites), sum(len(site["pins"]) for site in sites)
    return f"{count(trials, 'trial')} and {count(pins, 'pin')}" if sites else ""


def _ask(port: int, route: str, body: dict[str, object], timeout_s: float = 10) -> Any:
    from gazevote_bridge.server.client import ask_bridge

    return ask_bridge(port, route, body, timeout_s)
