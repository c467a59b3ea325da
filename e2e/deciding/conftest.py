from urllib.parse import urlencode

import pytest


class GlanceCard:
    """A page can't see into the card, so this reads it as a screen reader would."""

    def __init__(self, rig, page):
        self.rig, self.page = rig, page
        self._cdp = page.context.new_cdp_session(page)

    def _nodes(self, roles=("region", "button")):
        self.rig.sync()
        nodes = {node["nodeId"]: node for node in self._cdp.send("Accessibility.getFullAXTree")["nodes"]}
        found = [
            node
            for node in nodes.values()
            if node.get("role", {}).get("value") == "region" and node["name"]["value"] == "At a glance"
        ]
        for node in found:
            found.extend(nodes[child] for child in node.get("childIds", ()) if child in nodes)
        return [node for node in found if node.get("role", {}).get("value") in roles]

    def buttons(self):
        return [node["name"]["value"] for node in self._nodes()[1:]]

    def text(self):
        return " ".join(node["name"]["value"] for node in self._nodes(["StaticText"]))

    def box(self, name="At a glance"):
        """Left, top, right and bottom of the card, or of the button whose name begins so."""
        node = next(node for node in self._nodes() if node["name"]["value"].startswith(name))
        quad = self._cdp.send("DOM.getBoxModel", {"backendNodeId": node["backendDOMNodeId"]})["model"][
            "border"
        ]
        return (*quad[:2], *quad[4:6])

    def middle(self, name):
        left, top, right, bottom = self.box(name)
        return (left + right) / 2, (top + bottom) / 2

    def click(self, name):
        self.page.mouse.click(*self.middle(name))

    def covered_aois(self):
        return self.page.locator("[data-aoi]").evaluate_all(
            """(all, [left, top, right, bottom]) => all.filter((aoi) => [...aoi.getClientRects()].some(
                 (box) => box.left < right && box.right > left && box.top < bottom && box.bottom > top
               )).map((aoi) => aoi.dataset.aoi)""",
            self.box(),
        )


@pytest.fixture
def glance_card(gaze_rig):
    return lambda page: GlanceCard(gaze_rig, page)


@pytest.fixture
def compare(gaze_rig):
    """Opens Compare for the site of an address, once all gaze so far is in it."""

    def open_for(url):
        gaze_rig.result()
        gaze_rig.sync()
        return gaze_rig.extension_page(f"compare/index.html?{urlencode({'site': url.rstrip('/')})}")

    return open_for


@pytest.fixture
def set_rules(gaze_rig):
    def store(url, *rules):
        site = url.rstrip("/")
        stored = {f"rules:{site}": {"version": 1, "site": site, "rules": list(rules)}}
        gaze_rig.browser.worker.evaluate("stored => chrome.storage.local.set(stored)", stored)

    return store
