// Lists the other sites that have frames in the page. Each takes part only if it is switched on too.

import { h } from "../content/tagging/element.js";
import { switchSiteWithAccess } from "../shared/access.js";
import { loadSettings, siteOf } from "../shared/settings.js";
import { byId } from "../shared/status.js";

/**
 * @param {number} tabId
 * @param {string | null} site
 */
export async function showFrames(tabId, site) {
  const [frames, { sites }] = await Promise.all([
    chrome.webNavigation.getAllFrames({ tabId }),
    loadSettings(),
  ]);
  const others = [...new Set(frames?.flatMap(({ url }) => siteOf(url) ?? []))].filter(
    (each) => each !== site,
  );
  const list = byId("frame-sites");
  const state = JSON.stringify(others.sort().map((other) => [other, sites.includes(other)]));
  byId("frames").hidden = !others.length;
  if (list.dataset.state === state) return;
  list.dataset.state = state;
  list.replaceChildren(...others.map((other) => row(other, sites.includes(other))));
}

/**
 * @param {string} site
 * @param {boolean} checked
 */
function row(site, checked) {
  const box = h("input", { type: "checkbox", checked });
  box.addEventListener("change", () => switchSiteWithAccess(site, box.checked));
  return h("label", { className: "row" }, box, site);
}
