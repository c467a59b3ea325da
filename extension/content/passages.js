// Turns the bridge's read and skimmed stretches back into places and words of the page.

import { wordsIn } from "./measure/text.js";

/**
 * @typedef {[element: number, layer: number, line: number, from: number, to: number, read: boolean]} Stretch
 * @typedef {import("./measure/scan.js").Measurement} Measurement
 */

/** The last word of a line is taken in from the corner of the eye. */
const UNFIXATED_LETTERS = 10;

/**
 * The stretches that lie in this frame, in the order in which they were read.
 * @param {Measurement | undefined} measurement
 * @param {Stretch[]} stretches
 */
export function* markedParts(measurement, stretches) {
  const blocks = new Map(measurement?.blocks.map((block) => [`${block.owner.id} ${block.layer.id}`, block]));
  for (const [element, layer, number, from, to, read] of stretches) {
    const block = blocks.get(`${element} ${layer}`);
    const line = block?.lines[number];
    if (!block || !line) continue;
    const rect = { ...line.rect, left: block.rect.left + from, right: block.rect.left + to };
    yield { block, line, number, rect, read };
  }
}

/**
 * The text that was read. Lines that follow each other make one passage.
 * @param {Measurement | undefined} measurement
 * @param {Stretch[]} stretches
 */
export function passagesRead(measurement, stretches) {
  /** @type {string[]} */
  const passages = [];
  let last;
  for (const part of markedParts(measurement, stretches)) {
    const words = part.read && wordsIn(part.block, part.line, widened(part.rect, part.line));
    if (!words) continue;
    const goesOn = last?.block === part.block && [0, 1].includes(part.number - last.number);
    passages.push(goesOn ? `${passages.pop()} ${words}` : words);
    last = part;
  }
  return passages;
}

/**
 * @param {import("./measure/rect.js").Rect} rect
 * @param {import("./measure/text.js").Line} line
 */
function widened(rect, { rect: { left, right }, letters }) {
  const near = (UNFIXATED_LETTERS * (right - left)) / letters;
  return {
    ...rect,
    left: rect.left - left < near ? left : rect.left,
    right: right - rect.right < near ? right : rect.right,
  };
}
