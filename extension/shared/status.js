// The block that the popup and the side panel both begin with: the site's switch, the mode, and the state.

import { post } from "./bridge.js";
import { saveSettings, siteOf, switchSite, watchSettings } from "./settings.js";

/**
 * @typedef {{votes: number, stages: number} | {cutoff: number}} Rule
 * @typedef {object} AoiRow
 * @property {string} aoi
 * @property {boolean[] | null} ballots
 * @property {number[] | null} z
 * @property {number | null} score
 * @property {number} trials
 * @property {"always" | "never" | null} pin
 * @property {"highlighted" | "faded" | null} state
 * @property {[read: number, skimmed: number, ratio: number | null, personal: number | null] | null} reading
 *
 * @typedef {object} Overview The bridge's answer to POST /status.
 * @property {{source: string, state: string, message: string}} status
 * @property {string} device
 * @property {{rate_hz: number, lost_share: number | null, precision_deg: number | null, distance_mm: number | null}} quality
 * @property {{participant: string, keep: Rule, highlight: Rule, live: boolean}} choices
 * @property {Record<string, {keep: Rule, highlight: Rule}>} presets
 * @property {string[]} participants
 * @property {string | null} recording
 * @property {string} recording_problem
 * @property {{site: string, kind: string, trials: number, learning_trials: number, notices: string[], rows: AoiRow[]} | null} page
 *
 * @typedef {{tabId: number, windowId: number, site: string | null, on: boolean, overview: Overview | undefined}} State
 */

const POLL_MS = 500;
const MARKUP = `
  <label class="row"><span id="site"></span><input id="on" type="checkbox" role="switch"></label>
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
  <progress id="progress" aria-labelledby="learning"></progress>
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
    if (turn !== latest) return;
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

  byId("on").addEventListener("change", () => site && switchSite(site, byId("on").checked));
  byId("modes").addEventListener("change", (/** @type {any} */ event) =>
    saveSettings({ mode: event.target.value }),
  );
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

/**
 * @param {State} state
 * @param {string} problem With the bridge.
 */
function show({ site, on, overview }, problem) {
  say(byId("site"), site ? `Use on ${site.replace(/^https?:\/\//, "")}` : "gazevote can't run on this page");
  Object.assign(byId("on"), { checked: on, disabled: !site });
  say(byId("bridge"), problem || "The bridge is running.");
  byId("bridge").classList.toggle("good", !problem);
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
  const learning = page && !overview?.choices.live && page.trials < page.learning_trials;
  const listings = `${page?.trials} ${page?.kind === "results" ? "results page" : "listing"}${page?.trials === 1 ? "" : "s"}`;
  const learned = overview?.choices.live ? "Live: the page in view counts too." : `Learned from ${listings}.`;
  const progress = learning ? `Learning: ${page.trials} of ${page.learning_trials} listings seen.` : learned;
  say(byId("learning"), page ? progress : "");
  Object.assign(byId("progress"), {
    hidden: !learning,
    max: page?.learning_trials ?? 1,
    value: page?.trials ?? 0,
  });
  say(byId("notices"), [...(page?.notices ?? []), overview?.recording_problem ?? ""].join(" ").trim());
}
