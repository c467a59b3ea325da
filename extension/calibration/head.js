// The guide that helps the person to sit where the tracker sees them best.

import { element, place } from "./dom.js";

/**
 * @typedef {[number, number]} Point
 * @typedef {{left_eye: Point | null, right_eye: Point | null, distance_mm: number | null}} Head
 */

const NEAREST_MM = 550;
const FARTHEST_MM = 750;
const OFF_CENTRE = 0.2;

/**
 * What the person should do, or "" when they sit well.
 * @param {Head} head
 */
export function advice({ left_eye, right_eye, distance_mm }) {
  if (!left_eye && !right_eye && !distance_mm) return "No eyes are seen. Sit in front of the display.";
  if (distance_mm && distance_mm < NEAREST_MM) return "Move back a little.";
  if (distance_mm && distance_mm > FARTHEST_MM) return "Come a little closer.";
  const [one, other] = [left_eye ?? right_eye, right_eye ?? left_eye];
  if (!one || !other) return "";
  const [x, y] = [(one[0] + other[0]) / 2 - 0.5, (one[1] + other[1]) / 2 - 0.5];
  if (Math.abs(x) > OFF_CENTRE) return x < 0 ? "Move to your right." : "Move to your left.";
  if (Math.abs(y) > OFF_CENTRE) return y < 0 ? "Sit a little lower." : "Sit a little higher.";
  return left_eye && right_eye ? "" : "Only one eye is seen. Face the display.";
}

/** @param {Head | null} head */
export function showHead(head) {
  element("head").hidden = !head;
  if (!head) return;
  for (const [id, eye] of Object.entries({ "left-eye": head.left_eye, "right-eye": head.right_eye })) {
    element(id).hidden = !eye;
    if (eye) place(element(id), eye);
  }
  const toDo = advice(head);
  element("head").classList.toggle("good", !toDo);
  element("distance").textContent = head.distance_mm ? `${Math.round(head.distance_mm / 10)} cm` : "";
  // Screen readers repeat a status each time that it is written.
  const text = toDo || "You are sitting well.";
  if (element("advice").textContent !== text) element("advice").textContent = text;
}
