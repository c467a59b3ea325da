"""The demo, with a person or with a simulated viewer. Its profiles and its recording are thrown away."""

import tempfile
from contextlib import suppress
from pathlib import Path

import typer

from gazevote_bridge.browser import has_display
from gazevote_bridge.cli.bridging import BridgeOptions
from gazevote_bridge.errors import UserError
from gazevote_bridge.sites import SITES, serve_site
from gazevote_bridge.sitting import seated, stay_until_closed
from gazevote_bridge.testing import Viewer, launch

_INTERESTS = {
    "rooms": ("costs", "photo", "commute"),
    "stocks": ("price-graph", "dividends", "analyst-recommendations"),
}


def run_demo(options: BridgeOptions, site: str, out: Path, *, headless: bool) -> None:
    with serve_site(site) as url, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if headless or not has_display():
            _simulate(options, site, url, Path(folder), out)
        else:
            _let_try(options, url, Path(folder), out)


def _let_try(options: BridgeOptions, url: str, home: Path, out: Path) -> None:
    config = options.config(home, "mouse")
    with suppress(KeyboardInterrupt), seated(config, 0) as (_, browser):
        browser.configure(showGaze=config.source.name == "simulated")
        how = "Rest the pointer on" if config.source.name == "mouse" else "Look at"
        typer.echo(f"{how} what matters to you, then decide. Close the window to end.")
        typer.echo(f"After {config.settings.learning_trials} listings, the next ones are adapted.")
        stay_until_closed(browser, url)


def _simulate(options: BridgeOptions, site: str, url: str, home: Path, out: Path) -> None:
    if options.source not in ("", "simulated"):
        raise UserError(f"Without a display nobody can look through {options.source}. Leave out --source.")
    weights = options.weights() or dict.fromkeys(_INTERESTS[site], 1.0)
    if unknown := weights.keys() - set(SITES[site].aois):
        raise UserError(f"The site has no AOI {min(unknown)!r}. Choose from: {', '.join(SITES[site].aois)}.")
    viewer, settings = Viewer(weights), options.config(home, "simulated").settings
    typer.echo(f"A simulated viewer cares about: {', '.join(weights)}")
    with launch(fast=True, settings=settings, home=home) as rig:
        page = rig.open(url)
        for number in range(1, settings.learning_trials + 1):
            rig.view(page, viewer)
            typer.echo(f"Listing {number}: {len(rig.result().looks)} fixations")
            with page.expect_navigation():
                page.locator("#no" if number % 2 else "#yes").click()
        rig.sync()
        for state in ("highlighted", "faded"):
            names = page.locator(f"[data-aoi-state={state}]").evaluate_all(
                "all => all.map((e) => e.dataset.aoi)"
            )
            typer.echo(f"{state.capitalize()}: {', '.join(names) or 'nothing'}")
        page.screenshot(path=out / "gazevote-demo.png")
    typer.echo(f"Screenshot: {out / 'gazevote-demo.png'}")
