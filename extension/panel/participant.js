// Switches the participant, and forgets what was learned.

import { post } from "../shared/bridge.js";
import { forgetShortlists } from "../shared/shortlist.js";
import { byId, say } from "../shared/status.js";
import { count, listed } from "../shared/wording.js";
import { confirmed } from "./confirm.js";

/**
 * @typedef {import("../shared/protocol.js").Learned} Learned
 * @typedef {import("../shared/protocol.js").Overview} Overview
 * @typedef {(path: string, body?: object) => Promise<boolean>} Ask Resolves to whether the bridge did it.
 */

const MAX_LISTED = 8;

/** @returns {Promise<Learned[]>} */
export const fetchLearned = () => post("/learned").catch(() => []);

/**
 * Such as "3 trials and 2 pins (map, price)".
 * @param {Learned[]} learned
 */
export function describeLearned(learned) {
  const trials = learned.reduce((sum, site) => sum + site.trials, 0);
  const pins = learned.flatMap((site) => site.pins);
  const which = pins.length ? ` (${listed([...new Set(pins)], MAX_LISTED)})` : "";
  return `${count(trials, "trial")} and ${count(pins.length, "pin")}${which}`;
}

/**
 * @param {Ask} ask
 * @returns {(overview: Overview, site: string | null) => void} Shows the bridge's state.
 */
export function mountParticipant(ask) {
  /** @type {{overview: Overview, site: string | null}} */
  let shown;
  const typedName = () => byId("participant").value.trim();

  function showPending() {
    const active = shown.overview.choices.participant;
    const isPending = typedName() && typedName() !== active;
    byId("switch").disabled = !isPending;
    say(byId("not-switched"), isPending ? `Gaze still goes to ${active}, until you press Switch.` : "");
  }

  /** @param {Event} event */
  async function switchParticipant(event) {
    event.preventDefault();
    const [participant, { recording, choices }] = [typedName(), shown.overview];
    if (recording) {
      const question = `${choices.participant} is being recorded. Stop that, and switch to ${participant}?`;
      if (!(await confirmed(question, { action: "Stop and switch" }))) return;
      await ask("/recording/stop");
    }
    if (await ask("/command", { type: "choose", participant })) byId("participant").value = "";
    showPending();
  }

  async function forgetSite() {
    const [site, name] = [shown.site, shown.overview.choices.participant];
    const own = (await fetchLearned()).filter((each) => each.participant === name && each.site === site);
    const question = `Delete what was learned of ${name} on ${site}: ${describeLearned(own)}?`;
    const rest = "What Compare shows goes too. Other participants, recordings and tagged areas stay.";
    if (!site || !(await confirmed(`${question} ${rest}`))) return;
    await forgetShortlists({ participant: name, site });
    await ask("/command", { type: "forget", site });
  }

  async function forgetEverything() {
    const { participants, recording } = shown.overview;
    const question = [
      `Delete what was learned of every participant (${listed(participants, MAX_LISTED)}) on every site:`,
      `${describeLearned(await fetchLearned())}? Their names, rules, live mode and what Compare shows go too.`,
      recording ? "The recording stops." : "",
      "Tagged areas stay, and so do recordings, with the names in them.",
    ];
    if (!(await confirmed(question.join(" ")))) return;
    if (recording) await ask("/recording/stop");
    await forgetShortlists(null);
    // Compare keeps the name there, for when no bridge runs.
    localStorage.removeItem("participant");
    await ask("/command", { type: "forget", site: null });
    for (const form of ["switch-participant", "record"]) byId(form).reset();
  }

  byId("participant").addEventListener("input", showPending);
  byId("switch-participant").addEventListener("submit", switchParticipant);
  byId("forget-site").addEventListener("click", forgetSite);
  byId("forget-all").addEventListener("click", forgetEverything);

  return (overview, site) => {
    if (String(overview.participants) !== String(shown?.overview.participants)) {
      byId("participants").replaceChildren(...overview.participants.map((name) => new Option(name, name)));
    }
    shown = { overview, site };
    byId("forget-site").disabled = !site;
    showPending();
  };
}
