// The figures and the picture of a validation.

import { element } from "./dom.js";

/**
 * @typedef {import("./head.js").Point} Point
 * @typedef {{accuracy_deg: number | null, precision_sd_deg: number | null, precision_rms_deg: number | null,
 *   lost_share: number, good: boolean}} Figures
 * @typedef {Figures & {target: Point, gaze: Point | null, cloud: Point[]}} Look
 * @typedef {Figures & {kind: string, points: Look[], missed_points: Point[], can_correct: boolean,
 *   limit_deg: number, width_mm: number, height_mm: number, distance_mm: number}} Result
 */

/** @param {number | null} value */
const degrees = (value) => (value === null ? "–" : `${value.toFixed(2)}°`);
/** @param {number} share */
const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {Result} result */
export function showResult(result) {
  const drift = result.kind === "drift";
  const bad = result.points.filter((look) => !look.good).length;
  const verdict = drift ? "Gaze missed the dot" : `${bad} of ${result.points.length} points came out badly`;
  element("verdict").textContent = result.good ? "Tracking is good" : verdict;
  element("accuracy").textContent = degrees(result.accuracy_deg);
  element("precision-sd").textContent = degrees(result.precision_sd_deg);
  element("precision-rms").textContent = degrees(result.precision_rms_deg);
  element("loss").textContent = percent(result.lost_share);
  const missed = result.missed_points.length;
  element("missed").textContent = missed ? `No gaze was seen at ${missed} of the calibration's dots.` : "";
  element("legend").textContent =
    `Each ring is ${result.limit_deg}° around a dot; the specks are your gaze. For a display of ` +
    `${Math.round(result.width_mm / 10)} × ${Math.round(result.height_mm / 10)} cm, ` +
    `${Math.round(result.distance_mm / 10)} cm away.`;
  element("redo").hidden = result.kind !== "calibration" || (result.good && !missed);
  element("correct").hidden = !result.can_correct;
  element("again").hidden = result.kind === "calibration";
  element("accept").textContent = result.good ? "Done" : "Go on anyway";
  draw(result);
}

/** @param {Result} result */
function draw({ points, width_mm, height_mm, distance_mm, limit_deg }) {
  const picture = element("picture");
  const ring = distance_mm * Math.tan((limit_deg * Math.PI) / 180);
  /** @param {Point} point */
  const at = ([x, y]) => ({ cx: x * width_mm, cy: y * height_mm });
  picture.setAttribute("viewBox", `0 0 ${width_mm} ${height_mm}`);
  picture.replaceChildren(
    ...points.map((look) => {
      const { cx, cy } = at(look.target);
      const { cx: x2, cy: y2 } = at(look.gaze ?? look.target);
      const label = shape("text", { x: cx, y: cy - ring - height_mm / 50, "font-size": height_mm / 30 });
      label.textContent = describe(look);
      const group = shape("g", { class: look.good ? "good" : "bad" });
      group.append(
        ...look.cloud.map((sample) => shape("circle", { class: "speck", ...at(sample), r: height_mm / 350 })),
        shape("circle", { class: "ring", cx, cy, r: ring }),
        shape("line", { x1: cx, y1: cy, x2, y2 }),
        shape("circle", { cx, cy, r: height_mm / 180 }),
        label,
      );
      return group;
    }),
  );
}

/** @param {Look} look */
function describe(look) {
  if (!look.gaze) return "✗ no gaze";
  if (look.good) return `✓ ${degrees(look.accuracy_deg)}`;
  return `✗ ${degrees(look.accuracy_deg)}, SD ${degrees(look.precision_sd_deg)}, ${percent(look.lost_share)} lost`;
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}
