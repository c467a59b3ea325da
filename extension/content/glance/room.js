// Finds a shape and a place for the glance card.

import { intersection, isEmpty, overlaps } from "../measure/rect.js";

/**
 * @typedef {import("../measure/rect.js").Rect} Rect
 * @typedef {import("./obstacles.js").Obstacles} Obstacles
 * @typedef {{width: number, height: number}} Size
 *
 * @typedef {object} Shape
 * @property {"card" | "brief" | "strip" | "tab"} form A brief card leaves out the areas that are in view anyway.
 * @property {number} width For a strip, the most that it may take.
 * @property {number} [lines] Of text, for each area of a card.
 *
 * @typedef {{shape: Shape, place: Rect, covers: keyof Obstacles["mustAvoid"]}} Home
 */

/** @type {Shape} */
export const TAB = { form: "tab", width: 20 };
/** @type {Shape[]} The best first. */
export const CARDS = [
  { form: "card", width: 320, lines: 5 },
  { form: "card", width: 720, lines: 5 },
  { form: "card", width: 320, lines: 3 },
  { form: "card", width: 216, lines: 3 },
];
/** @type {Shape} */
const SLIM_CARD = { form: "card", width: 152, lines: 3 };
/** @type {Shape[]} */
const BRIEF_CARDS = CARDS.map((card) => ({ ...card, form: "brief" }));
/** @type {Shape[]} */
const STRIPS = [1400, 1120, 900, 720].map((width) => ({ form: "strip", width }));

const STEP_PX = 8;
const MARGIN_PX = 4;
/** Where a card at the side looks at home: below a site's header. */
export const USUAL_TOP_PX = 88;
/** A place that hides no more untagged text and pictures than this, about a word, is as good as any. */
const NEGLIGIBLE_PX2 = 1000;

/**
 * @param {(shape: Shape) => Size} sizeOf
 * @param {Size} viewport
 * @param {Obstacles} obstacles
 * @param {boolean} mayCover Whether it is worth hiding areas that don't matter.
 * @returns {Home | undefined}
 */
export function findHome(sizeOf, viewport, obstacles, mayCover) {
  /** @type {[Shape[], Home["covers"]][]} */
  const choices = [
    [[...CARDS, SLIM_CARD], "nothing"],
    [mayCover ? [...CARDS, ...BRIEF_CARDS] : [], "unimportant"],
    [STRIPS, "nothing"],
    [mayCover ? STRIPS : [], "unimportant"],
  ];
  /** @type {Home | undefined} */
  let best;
  let least = Number.POSITIVE_INFINITY;
  for (const [shapes, covers] of choices) {
    for (const shape of shapes) {
      const size = sizeOf(shape);
      const onAreas = covers === "nothing" ? [] : obstacles.unimportant;
      const atEdges = shape.form === "strip" ? alongEnds(size, viewport) : alongSides(size, viewport);
      for (const place of [...placesOn(onAreas, size, viewport), ...atEdges]) {
        if (!isFree(place, obstacles.mustAvoid[covers])) continue;
        const hidden = coveredArea(place, obstacles.untagged);
        // What lies in the middle of a page may matter, although nobody has tagged it.
        const isAllowed = hidden <= NEGLIGIBLE_PX2 || atEdges.includes(place);
        if (hidden < least && isAllowed) [best, least] = [{ shape, place, covers }, hidden];
      }
      if (least <= NEGLIGIBLE_PX2) return best;
    }
  }
  return best;
}

/**
 * Down the right edge, then down the left.
 * @param {Size} size
 * @param {Size} viewport
 */
export function alongSides(size, viewport, margin = MARGIN_PX) {
  const tops = steps(viewport.height - size.height, USUAL_TOP_PX);
  return placesAt([viewport.width - size.width - margin, margin], tops, size);
}

/**
 * Along the top and the bottom.
 * @param {Size} size
 * @param {Size} viewport
 */
function alongEnds(size, viewport) {
  const spare = viewport.width - size.width;
  return placesAt(steps(spare, spare / 2), [MARGIN_PX, viewport.height - size.height - MARGIN_PX], size);
}

/**
 * Down the middle of each area, from the right.
 * @param {Rect[]} areas
 * @param {Size} size
 * @param {Size} viewport
 */
function placesOn(areas, size, viewport) {
  const lefts = new Set(areas.map(({ left, right }) => Math.round((left + right - size.width) / 2)));
  const fitting = [...lefts].filter((left) => left >= 0 && left + size.width <= viewport.width);
  const tops = steps(viewport.height - size.height, viewport.height / 2);
  return placesAt(
    fitting.sort((a, b) => b - a),
    tops,
    size,
  );
}

/**
 * @param {number[]} lefts
 * @param {number[]} tops
 * @param {Size} size
 * @returns {Rect[]}
 */
const placesAt = (lefts, tops, { width, height }) =>
  lefts.flatMap((left) => tops.map((top) => ({ left, top, right: left + width, bottom: top + height })));

/**
 * The offsets that keep the margin at both ends, the nearest to `usual` first.
 * @param {number} sparePx
 * @param {number} usual
 */
function steps(sparePx, usual) {
  const last = sparePx - MARGIN_PX;
  const all = last < MARGIN_PX ? [] : [last];
  for (let offset = MARGIN_PX; offset < last; offset += STEP_PX) all.push(offset);
  return all.sort((a, b) => Math.abs(a - usual) - Math.abs(b - usual));
}

/**
 * @param {Rect} place
 * @param {Rect[]} taken
 */
export const isFree = (place, taken) => !taken.some((rect) => overlaps(rect, place));

/**
 * @param {Rect} place
 * @param {Rect[]} content
 */
const coveredArea = (place, content) =>
  content.reduce((sum, rect) => sum + area(intersection(rect, place)), 0);

/** @param {Rect} rect */
const area = (rect) => (isEmpty(rect) ? 0 : (rect.right - rect.left) * (rect.bottom - rect.top));
