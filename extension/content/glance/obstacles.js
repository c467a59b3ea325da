// What the glance card must not cover, and what it had better not, in the viewport's pixels.

import { contains, isEmpty, overlaps } from "../measure/rect.js";
import { roots } from "../roots.js";

/**
 * @typedef {import("../measure/scan.js").Measurement} Measurement
 * @typedef {import("../measure/rect.js").Rect} Rect
 *
 * @typedef {object} Obstacles
 * @property {Record<"nothing" | "unimportant" | "anything", Rect[]>} mustAvoid By what the card may cover.
 * @property {Rect[]} unimportant The areas that don't matter.
 * @property {Rect[]} untagged Text and pictures outside all areas.
 */

const ESSENTIALS = "h1, button, input, select, textarea, iframe, [role=button]:not([data-aoi-folded])";
const LINKS = "a[href], summary, [onclick]";
const OUTLINE_PX = 4;

/** @type {(rect: Rect) => Rect} */
const withOutline = ({ left, top, right, bottom }) => ({
  left: left - OUTLINE_PX,
  top: top - OUTLINE_PX,
  right: right + OUTLINE_PX,
  bottom: bottom + OUTLINE_PX,
});

/** @param {Rect} rect */
const isInView = (rect) =>
  !isEmpty(rect) && overlaps(rect, { left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/**
 * The areas, the cards and the frames, which may hold more. It reads no layout, so it is fit for each scroll.
 * @param {Measurement} measurement
 */
export function areasInView({ boxes }) {
  return boxes
    .filter(({ owner, item, element }) => owner || item || element.localName === "iframe")
    .map(({ owner, layer, rect }) => ({ aoi: owner?.aoi, ...layer.toClient(rect) }))
    .filter(isInView);
}

/**
 * @param {Measurement} measurement
 * @param {string[]} ranked The areas that matter.
 * @returns {Obstacles}
 */
export function obstaclesInView(measurement, ranked) {
  const areas = areasInView(measurement);
  const unimportant = areas.filter(({ aoi }) => aoi && !ranked.includes(aoi));
  const others = new Set(areas).difference(new Set(unimportant));
  const important = [...others.values().map(withOutline), ...boxesOf(ESSENTIALS)];
  const links = boxesOf(LINKS).filter((link) => !unimportant.some((area) => contains(area, link)));
  const mustAvoid = {
    nothing: [...important, ...links, ...unimportant],
    unimportant: [...important, ...links],
    anything: [],
  };
  return { mustAvoid, unimportant, untagged: untaggedInView(measurement) };
}

/** @param {string} selector */
function boxesOf(selector) {
  return [...roots]
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .map((element) => element.getBoundingClientRect())
    .filter(isInView);
}

/** @param {Measurement} measurement */
function untaggedInView({ content, layers }) {
  const byId = new Map(layers.map((layer) => [layer.id, layer]));
  return content
    .filter(([element]) => element < 0)
    .map(([, layer, left, top, width, height]) => {
      const rect = { left, top, right: left + width, bottom: top + height };
      return byId.get(layer)?.toClient(rect) ?? rect;
    })
    .filter(isInView);
}
