// The side panel: it explains the verdict, and gives the person control of it.

import { openCalibration } from "../calibration/open.js";
import { openCompare } from "../compare/open.js";
import { post } from "../shared/bridge.js";
import { byId, mountStatus, say } from "../shared/status.js";
import { count } from "../shared/wording.js";
import { mountAreas } from "./areas.js";
import { showAttention } from "./attention.js";
import { showFrames } from "./frames.js";
import { showOffset } from "./offset.js";
import { mountParticipant } from "./participant.js";
import { mountPreferences } from "./preferences.js";
import { mountRecordings } from "./recordings.js";
import { showVotes } from "./votes.js";

/** @typedef {import("../shared/protocol.js").Overview} Overview */

const RULES = /** @type {const} */ (["keep", "highlight"]);

/** @type {import("../shared/status.js").State} */
let state = { tabId: 0, windowId: 0, site: null, on: false, overview: undefined };
const areas = mountAreas(byId("areas"));
const showRecording = mountRecordings(ask);
const showParticipant = mountParticipant(ask);
const refresh = mountStatus(byId("status"), show);
mountPreferences();

/** @type {import("./participant.js").Ask} */
async function ask(path, body) {
  const problem = await post(path, body).then(
    () => "",
    (error) => error.message,
  );
  say(byId("problem"), problem);
  await refresh();
  return !problem;
}

/** @param {Omit<import("../shared/protocol.js").Choose, "type">} changes */
const choose = (changes) => ask("/command", { type: "choose", ...changes });

/** @param {object} command */
const aboutPage = (command) =>
  ask("/command", { site: state.site, kind: state.overview?.page?.kind, ...command });

/** What was said on one page is not about the next. */
function clearNotices() {
  for (const id of ["problem", "rule-problem", "copied"]) say(byId(id), "");
}

/** @param {typeof state} next */
function show(next) {
  const { tabId, site, on, overview } = next;
  if (site && on && (tabId !== state.tabId || site !== state.site || !state.on)) areas.show(tabId, site);
  if (tabId !== state.tabId) clearNotices();
  state = next;
  showAttention(site && overview ? { participant: overview.choices.participant, site } : undefined);
  byId("tagging").hidden = !on;
  if (on) showFrames(tabId, site);
  byId("verdict").hidden = !on || !overview?.page?.rows.length;
  for (const section of document.querySelectorAll(".needs-bridge"))
    section.toggleAttribute("hidden", !overview);
  say(byId("quality"), overview ? describeQuality(overview.quality) : "");
  showOffset(overview?.tracker);
  if (!overview) return;
  const graded = "cutoff" in overview.choices.keep;
  showVotes(overview.page?.rows ?? [], graded, (aoi, pin) => aboutPage({ type: "pin", aoi, pin }));
  byId("undo-learn-again").hidden = !overview.page?.can_undo;
  showChoices(overview, graded);
  showRecording(overview);
  showParticipant(overview, site);
}

/**
 * @param {Overview} overview
 * @param {boolean} graded
 */
function showChoices({ choices, presets }, graded) {
  const rules = JSON.stringify({ keep: choices.keep, highlight: choices.highlight });
  /** @type {Record<string, unknown>} */
  const values = {
    preset: Object.keys(presets).find((name) => JSON.stringify(presets[name]) === rules) ?? "custom",
  };
  for (const rule of RULES) {
    for (const [part, value] of Object.entries(choices[rule])) values[`${rule}-${part}`] = value;
  }
  for (const [id, value] of Object.entries(values)) {
    if (byId(id) && byId(id) !== document.activeElement) byId(id).value = value;
  }
  byId("vote-rules").hidden = graded;
  Object.assign(byId("live"), {
    checked: choices.live_sites.includes(state.site ?? ""),
    disabled: !state.site,
  });
}

/** @param {Overview["quality"]} quality */
function describeQuality({ rate_hz, lost_share, precision_deg, distance_mm }) {
  if (!rate_hz) return "No gaze in the last seconds.";
  const parts = [`${Math.round(rate_hz)} Hz`, `${Math.round((lost_share ?? 0) * 100)}% lost`];
  if (precision_deg !== null) parts.push(`noise ${precision_deg.toFixed(2)}°`);
  if (distance_mm) parts.push(`${Math.round(distance_mm / 10)} cm away`);
  return parts.join(" · ");
}

async function copyPassages() {
  const { tabId } = state;
  const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  const asked = frames.map(({ frameId }) =>
    chrome.tabs.sendMessage(tabId, { type: "passages" }, { frameId }).catch(() => []),
  );
  const passages = (await Promise.all(asked)).flat().filter(Boolean);
  if (passages.length) await navigator.clipboard.writeText(passages.join("\n\n"));
  const copied = count(passages.length, "passage");
  say(byId("copied"), passages.length ? `Copied ${copied}.` : "Nothing on this page has been read yet.");
}

const onClick = {
  "finish-trial": () => chrome.tabs.sendMessage(state.tabId, { type: "finish-trial" }),
  "learn-again": () => aboutPage({ type: "learn_again" }),
  "undo-learn-again": () => aboutPage({ type: "undo_learn_again" }).then(() => byId("learn-again").focus()),
  compare: () => state.site && openCompare(state.site),
  "copy-read": copyPassages,
  calibrate: () => openCalibration(),
  "calibrate-now": () => openCalibration(),
  "check-drift": () => openCalibration("?check=drift"),
};
for (const [id, act] of Object.entries(onClick)) byId(id).addEventListener("click", act);

byId("preset").addEventListener("change", () => choose(state.overview?.presets[byId("preset").value] ?? {}));
byId("correct-offset").addEventListener("change", () =>
  choose({ correct_offset: byId("correct-offset").checked }),
);
byId("live").addEventListener("change", () => choose({ live: byId("live").checked, site: state.site }));
byId("vote-rules").addEventListener("change", (/** @type {any} */ { target }) => {
  if (!target.reportValidity()) return;
  const [rule, part] = /** @type {["keep" | "highlight", string]} */ (target.id.split("-"));
  const [votes, stages] = ["votes", "stages"].map((name) => byId(`${rule}-${name}`).valueAsNumber);
  const remedy = part === "votes" ? "Lower the stages first." : "Raise the votes first.";
  say(
    byId("rule-problem"),
    votes < stages ? `${stages} stages need at least ${stages} votes. ${remedy}` : "",
  );
  if (votes >= stages) choose({ [rule]: { votes, stages } });
  else target.value = Object(state.overview?.choices[rule])[part];
});
chrome.tabs.onUpdated.addListener((tabId, { status }) => {
  if (tabId === state.tabId && status === "loading") clearNotices();
});
