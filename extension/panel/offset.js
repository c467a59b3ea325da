// The tracker's offset, as the bridge estimates it while the person browses.

import { byId, say } from "../shared/status.js";
import { listed } from "../shared/wording.js";

/** @typedef {import("../shared/protocol.d.ts").TrackerState} TrackerState */

const MAX_NAMES = 5;

/** @param {TrackerState | null | undefined} state Null where the pointer stands in for gaze. */
export function showOffset(state) {
  byId("offset-section").hidden = !state;
  byId("offset-advice").hidden = state?.offset !== "large";
  say(byId("too-small"), describeTooSmall(state?.too_small ?? []));
  if (!state) return;
  Object.assign(byId("correct-offset"), { checked: state.is_corrected, disabled: !state.may_correct });
  const scatter = state.scatter_deg ? ` Looks scatter by about ${degrees(state.scatter_deg)}.` : "";
  say(byId("offset"), describeOffset(state) + scatter);
  const meanwhile = state.is_corrected ? "That is being corrected, but a" : "A";
  const size = degrees(Math.hypot(state.x_deg, state.y_deg));
  say(byId("offset-large"), `The tracker is off by ${size}. ${meanwhile} calibration would do better.`);
}

/** @param {number} value */
const degrees = (value) => `${Math.abs(value).toFixed(1)}°`;

/** @param {TrackerState} state */
function describeOffset({ offset, x_deg, y_deg, uncertainty_deg, is_corrected }) {
  if (offset === "unknown") return "The offset isn't known yet. It is worked out as you browse and click.";
  if (offset === "none") return `No offset found (±${degrees(uncertainty_deg)}).`;
  const parts = [
    `${degrees(x_deg)} too far ${x_deg > 0 ? "right" : "left"}`,
    `${degrees(y_deg)} too ${y_deg > 0 ? "low" : "high"}`,
  ].filter((part) => !part.startsWith("0.0"));
  const what = parts.join(" and ") || "almost on target";
  return `Gaze lands ${what} (±${degrees(uncertainty_deg)}). That is ${is_corrected ? "" : "not "}corrected.`;
}

/** @param {string[]} names */
function describeTooSmall(names) {
  if (!names.length) return "";
  return `Too small for this tracker to tell apart: ${listed(names, MAX_NAMES)}. Tag a larger area, zoom in, or calibrate.`;
}
