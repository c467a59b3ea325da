// Drops the boxes that can't change which AOI is seen anywhere, however the page scrolls.

import { paints, shapeOf } from "./css.js";
import { contains, overlaps } from "./rect.js";
import { isNarrowCover } from "./small.js";

/**
 * @typedef {import("./walk.js").Box} Box
 * @typedef {Box & {order: number, shape: number[] | undefined}} KeptBox
 * @typedef {import("./layers.js").Layer} Layer
 */

const MAX_BOXES = 40_000;
const BAND_PX = 200;
const MAX_BAND = 2000;

/** @param {number} y */
const bandOf = (y) => Math.max(0, Math.min(Math.floor(y / BAND_PX), MAX_BAND));

/**
 * @param {Iterable<Box>} boxes Back to front.
 * @param {(element: Element) => boolean} isNeeded For AOIs themselves, and frames that hold some.
 * @returns {Generator<void, KeptBox[]>}
 */
export function* prune(boxes, isNeeded) {
  /** @type {KeptBox[]} */
  const kept = [];
  /** @type {Map<Layer, KeptBox[][]>} The kept boxes of each layer, in horizontal bands. */
  const bands = new Map();
  /** @type {Set<Layer>} */
  const layersWithAois = new Set();
  /** Where the last unbroken run of kept boxes in one layer began. */
  let runStart = 0;

  /** @param {Box} box */
  function changesNothing({ layer, rect, owner }) {
    /** @type {KeptBox | undefined} */
    let front;
    const rows = bands.get(layer) ?? [];
    for (let band = bandOf(rect.top); band <= Math.min(bandOf(rect.bottom), rows.length); band++) {
      const behind = rows[band]?.findLast((other) => overlaps(other.rect, rect));
      if (behind && (!front || behind.order > front.order)) front = behind;
    }
    // Scrolling can bring any box of another layer behind this one.
    const othersHaveAois = layersWithAois.size > Number(layersWithAois.has(layer));
    if (!front) return !owner && !othersHaveAois;
    const nothingBetween = kept[kept.length - 1].layer === layer && front.order >= runStart;
    return nothingBetween && front.owner === owner && contains(inscribed(front), rect);
  }

  for (const box of boxes) {
    yield;
    const { element, style, layer, rect } = box;
    const needed = box.part !== "content" && isNeeded(element);
    if (kept.length >= MAX_BOXES) break;
    if (!needed && (changesNothing(box) || !(box.solid || isNarrowCover(box) || paints(element, style))))
      continue;
    if (kept.at(-1)?.layer !== layer) runStart = kept.length;
    const keptBox = { ...box, order: kept.length, shape: outline(box) };
    kept.push(keptBox);
    if (box.owner || needed) layersWithAois.add(layer);
    const rows = bands.get(layer) ?? [];
    bands.set(layer, rows);
    for (let band = bandOf(rect.top); band <= bandOf(rect.bottom); band++) {
      rows[band] ??= [];
      rows[band].push(keptBox);
    }
  }
  return kept;
}

/**
 * Its own shape if it is seen whole, else that of the round frame which it fills.
 * @param {Box} box
 */
function outline(box) {
  const { part, rect, whole, clipper } = box;
  const own = part === "whole" && contains(rect, whole) ? shapeOf(box) : undefined;
  return own ?? (clipper && contains(rect, clipper.whole) ? shapeOf(clipper) : undefined);
}

/**
 * A rectangle that lies wholly within the box's shape.
 * @param {KeptBox} box
 */
function inscribed({ rect, shape }) {
  if (!shape) return rect;
  // A rounded corner cuts this share of its radius off the diagonal. A turned box gets no rectangle.
  const [x, y] = shape[1] || shape[2] ? [1, 1] : shape.slice(4).map((radius) => (0.3 * radius) / 2);
  const [dx, dy] = [x * (rect.right - rect.left), y * (rect.bottom - rect.top)];
  return { left: rect.left + dx, top: rect.top + dy, right: rect.right - dx, bottom: rect.bottom - dy };
}
