// The block that the popup and the side panel both begin with: the site's switch, the mode, and the state.

import { switchSiteWithAccess } from "./access.js";
import { checkBridge, NOT_PAIRED, post } from "./bridge.js";
import { trackedDisplay } from "./display.js";
import { loadSettings, saveSettings, siteOf, watchSettings } from "./settings.js";
import { count } from "./wording.js";

/**
 * @typedef {import("./protocol.js").Overview} Overview
 * @typedef {{tabId: number, windowId: number, site: string | null, on: boolean, overview: Overview | undefined}} State
 */

const POLL_MS = 500;
const DISPLAY_GONE = "The tracked display can't be found. Plug it in, or choose again in the side panel.";
const MARKUP = `
  <p id="active" hidden>Participant: <b id="active-name"></b></p>
  <label class="row"><span id="site"></span><input id="on" type="checkbox" role="switch"></label>
  <p id="disclosure" class="muted">While it is on, this site can see which of its areas are highlighted or faded, so
    it learns what you tend to look at and could recognise your profile, even without cookies.</p>
  <div id="modes" role="radiogroup" aria-label="Adaptation">
    <label><input type="radio" name="mode" value="off">Off</label>
    <label><input type="radio" name="mode" value="highlight">Highlight</label>
    <label><input type="radio" name="mode" value="fade">Fade</label>
    <label><input type="radio" name="mode" value="both">Both</label>
  </div>
  <div role="status">
    <p id="bridge" class="state"></p>
    <p id="tracker" class="state"></p>
    <p id="recording" class="state" hidden>Your gaze is being recorded.</p>
    <p id="learning" class="muted"></p>
  </div>
  <form id="pair" class="row" hidden>
    <input id="code" class="grow" type="password" aria-label="Pairing code" placeholder="Pairing code" autocomplete="off" required>
    <button type="submit" class="primary">Pair</button>
  </form>
  <progress id="progress" aria-labelledby="learning"></progress>
  <p id="unpainted" class="muted" role="status"></p>
  <p id="not-counted" class="muted" role="status"></p>
  <p id="notices" class="notice" role="alert"></p>`;

/**
 * Loosely typed, since the markup beside each use says what it is.
 * @param {string} id
 * @returns {any}
 */
export const byId = (id) => document.getElementById(id);

/**
 * Writes only what changed, or a screen reader would repeat it at every poll.
 * @param {Element} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Keeps the block up to date for the tab in view, or for the one in `?tab=`.
 * @param {HTMLElement} container
 * @param {(state: State) => void} onState
 * @returns {() => Promise<void>} Refreshes at once.
 */
export function mountStatus(container, onState) {
  container.innerHTML = MARKUP;
  /** @type {string[]} */
  let sites = [];
  /** @type {string | null} */
  let site = null;
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const given = Number(new URLSearchParams(location.search).get("tab"));
    const [tab] = given
      ? [await chrome.tabs.get(given)]
      : await chrome.tabs.query({ active: true, currentWindow: true });
    const { browser, refusal } = await chrome.storage.session.get(["browser", "refusal"]);
    const answer = await post("/status", { browser, tab: tab?.id }).catch((error) => error);
    const { gone } = await trackedDisplay();
    if (turn !== latest) return;
    if (gone) answer.problems?.push(DISPLAY_GONE);
    site = siteOf(tab?.url);
    const overview = answer instanceof Error ? undefined : answer;
    const state = {
      tabId: tab?.id ?? 0,
      windowId: tab?.windowId,
      site,
      on: sites.includes(site ?? ""),
      overview,
    };
    show(state, overview ? String(refusal ?? "") : answer.message);
    onState(state);
  }

  byId("on").addEventListener("change", () => site && switchSiteWithAccess(site, byId("on").checked));
  byId("modes").addEventListener("change", (/** @type {any} */ event) =>
    saveSettings({ mode: event.target.value }),
  );
  byId("pair").addEventListener("submit", pair);
  byId("code").addEventListener("input", () => byId("code").setCustomValidity(""));
  watchSettings((settings) => {
    sites = settings.sites;
    byId("modes").querySelector(`[value=${settings.mode}]`).checked = true;
    refresh();
  });
  (function poll() {
    setTimeout(() => refresh().finally(poll), POLL_MS);
  })();
  return refresh;
}

/** @param {Event} event */
async function pair(event) {
  event.preventDefault();
  const [{ port }, secret] = [await loadSettings(), byId("code").value.trim()];
  try {
    await checkBridge(port, secret);
    byId("code").value = "";
    await saveSettings({ secret });
  } catch {
    byId("code").setCustomValidity("That is not the code of the bridge that is running.");
    byId("code").reportValidity();
  }
}

/**
 * @param {State} state
 * @param {string} problem With the bridge.
 */
function show({ site, on, overview }, problem) {
  say(byId("site"), site ? `Use on ${site.replace(/^https?:\/\//, "")}` : "gazevote can't run on this page");
  Object.assign(byId("on"), { checked: on, disabled: !site });
  say(byId("bridge"), problem || "The bridge is running.");
  byId("bridge").classList.toggle("good", !problem);
  byId("disclosure").hidden = !site;
  byId("pair").hidden = problem !== NOT_PAIRED;
  byId("active").hidden = !overview;
  say(byId("active-name"), overview?.choices.participant ?? "");
  byId("tracker").hidden = !overview;
  byId("recording").hidden = !overview?.recording;
  if (overview) {
    const { source, state, message } = overview.status;
    const name = overview.device || source;
    say(
      byId("tracker"),
      message || (state === "streaming" ? `Gaze comes from: ${name}.` : `Connecting to ${name}…`),
    );
    byId("tracker").classList.toggle("good", state === "streaming");
  }

  const page = on ? overview?.page : undefined;
  const learning = page && !page.live && page.trials < page.learning_trials;
  const listings = count(page?.trials ?? 0, page?.kind === "results" ? "results page" : "listing");
  const learned = page?.live ? "Live: the page in view counts too." : `Learned from ${listings}.`;
  const progress = learning ? `Learning: ${page.trials} of ${page.learning_trials} listings seen.` : learned;
  say(byId("learning"), page ? progress : "");
  say(byId("unpainted"), page?.unpainted ?? "");
  say(byId("not-counted"), page?.not_counted ?? "");
  Object.assign(byId("progress"), {
    hidden: !learning,
    max: page?.learning_trials ?? 1,
    value: page?.trials ?? 0,
  });
  say(byId("notices"), [...(page?.notices ?? []), ...(overview?.problems ?? [])].join(" ").trim());
}
