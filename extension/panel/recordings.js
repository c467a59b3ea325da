// Starts and stops a recording, and lists the finished ones.

import { h } from "../content/tagging/element.js";
import { mayTakeScreenshots } from "../shared/access.js";
import { post } from "../shared/bridge.js";
import { forgetShortlists } from "../shared/shortlist.js";
import { byId, say } from "../shared/status.js";
import { confirmed } from "./confirm.js";
import { describeLearned, fetchLearned } from "./participant.js";

/**
 * @typedef {import("../shared/protocol.js").Overview} Overview
 * @typedef {import("../shared/protocol.js").RecordingEntry} Entry
 */

/**
 * @param {import("./participant.js").Ask} ask
 * @returns {(overview: Overview) => void} Shows the bridge's state.
 */
export function mountRecordings(ask) {
  const form = byId("record");
  /** @type {Overview | undefined} */
  let shown;
  let isBusy = false;
  const typedName = () => byId("who").value.trim();

  async function list() {
    /** @type {Entry[]} */
    const entries = await post("/recording/list").catch(() => []);
    const items = entries.reverse().map((entry) => listItem(entry, entry.name === shown?.recording, ask));
    byId("recording-list").replaceChildren(...items);
  }

  /** A name that is in use may be the same person again, or somebody else. Only they can tell. */
  async function askAboutEarlier() {
    const name = typedName();
    const isKnown = Boolean(shown?.participants.includes(name));
    Object.assign(byId("earlier"), { hidden: !isKnown, disabled: !isKnown });
    if (!isKnown) return;
    const own = (await fetchLearned()).filter((site) => site.participant === name);
    if (name === typedName()) say(byId("earlier-learned"), `${name} has ${describeLearned(own)}.`);
  }

  /**
   * @param {string} path
   * @param {object} [body]
   */
  async function askOnce(path, body) {
    if (isBusy) return false;
    isBusy = true;
    const isDone = await ask(path, body).finally(() => {
      isBusy = false;
    });
    if (isDone) byId(shown?.recording ? "stop-recording" : "who").focus();
    return isDone;
  }

  form.addEventListener("submit", async (/** @type {Event} */ event) => {
    event.preventDefault();
    const [participant, fresh] = [typedName(), form.elements.start.value === "fresh"];
    const hasStarted = await askOnce("/recording/start", {
      participant,
      fresh,
      consent: byId("consent").checked,
      screenshots: byId("screenshots").checked,
    });
    if (hasStarted && fresh) await forgetShortlists({ participant });
  });
  // Consent holds for one person, and for the words that they were shown.
  byId("who").addEventListener("input", () => {
    for (const answer of [byId("consent"), ...form.elements.start]) answer.checked = false;
    askAboutEarlier();
  });
  byId("screenshots").addEventListener("change", async (/** @type {any} */ { target }) => {
    byId("consent").checked = false;
    target.checked &&= await mayTakeScreenshots();
    byId("consent-screenshots").hidden = !target.checked;
  });
  form.addEventListener("reset", () => {
    byId("consent-screenshots").hidden = true;
    Object.assign(byId("earlier"), { hidden: true, disabled: true });
  });
  byId("stop-recording").addEventListener("click", () => askOnce("/recording/stop"));
  byId("recordings").addEventListener("toggle", list);
  byId("recordings").addEventListener("click", ignoreSecondClick, { capture: true });

  return (overview) => {
    const before = shown;
    shown = overview;
    form.hidden = Boolean(overview.recording);
    byId("stop-recording").hidden = !overview.recording;
    const hasSwitched = before && before.choices.participant !== overview.choices.participant;
    if (overview.recording || hasSwitched) form.reset();
    const hasStopped = before?.recording && !overview.recording;
    if (hasStopped && overview.problems.length) byId("notices").scrollIntoView({ block: "nearest" });
    if (hasStopped || String(overview.recordings) !== String(before?.recordings)) list();
  };
}

/**
 * The second click of a double click would land on whichever button has taken the first one's place.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * @param {Entry} entry
 * @param {boolean} isRunning
 * @param {import("./participant.js").Ask} ask
 */
function listItem({ name, path, seconds, participants, problem }, isRunning, ask) {
  const whose = participants.join(", ");
  const length = isRunning ? "recording" : `${(seconds / 60).toFixed(1)}\u00a0min`;
  const label = h("span", { title: path }, `${name} (${problem || `${whose}, ${length}`})`);
  const button = h("button", { ariaLabel: `Delete ${name}` }, "Delete");
  button.addEventListener("click", async () => {
    const option = problem ? "" : `Also delete what was learned of ${whose} from it`;
    const answer = await confirmed(`Delete the recording ${name} for good?`, { option });
    if (answer) await ask("/recording/delete", { name, unlearn: answer.ticked });
  });
  return h("li", { className: "row" }, label, button);
}
