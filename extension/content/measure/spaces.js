// A space is where content lies: the layer that it scrolls with, and what clips it there.

import { scaleOf } from "./css.js";
import { Layer } from "./layers.js";
import { EVERYWHERE, intersection, isEmpty } from "./rect.js";

/**
 * @typedef {import("./rect.js").Rect} Rect
 * @typedef {{layer: Layer, clip: Rect, clipper?: import("./walk.js").Box}} Space
 */

const MAX_LAYERS = 2000;

export class Spaces {
  /** @type {Space} */
  viewport = { layer: new Layer("viewport", document.documentElement, null, null), clip: EVERYWHERE };
  /** @type {Layer[]} Parents first. */
  layers = [];
  page = this.#inNewLayer("page", document.documentElement, this.viewport);

  /**
   * @param {Element} element
   * @param {Space} space
   */
  ofSticky(element, space) {
    return this.#inNewLayer("sticky", element, space);
  }

  /**
   * The space of an element's content, which it may clip and scroll.
   * @param {import("./walk.js").Box} box
   * @param {Space} space
   * @returns {Space}
   */
  inside(box, space) {
    const { element, style, whole } = box;
    const contained = /paint|strict|content/.test(style.contain) || style.contentVisibility !== "visible";
    const { overflow } = style;
    if (
      (overflow === "visible" && !contained) ||
      /^(inline|table-(row|header|footer).*)$/.test(style.display)
    )
      return space;
    const html = document.documentElement;
    // The viewport takes over the overflow of the root, or else of the body.
    if (element === html || (element === document.body && getComputedStyle(html).overflow === "visible"))
      return space;
    const { clientLeft, clientTop, clientWidth, clientHeight } = element;
    const scale = scaleOf(element, box.transform);
    const [left, top] = [whole.left + clientLeft * scale.x, whole.top + clientTop * scale.y];
    const padding = { left, top, right: left + clientWidth * scale.x, bottom: top + clientHeight * scale.y };
    if (box.transform?.b) Object.assign(padding, whole);
    if (!contained && style.overflowX === "visible")
      Object.assign(padding, { left: -Infinity, right: Infinity });
    if (!contained && style.overflowY === "visible")
      Object.assign(padding, { top: -Infinity, bottom: Infinity });
    const clipped = { layer: space.layer, clip: intersection(space.clip, padding), clipper: box };
    const scrolls =
      /auto|scroll/.test(overflow) &&
      (element.scrollHeight > clientHeight || element.scrollWidth > clientWidth);
    return scrolls ? this.#inNewLayer("scroller", element, clipped, scale) : clipped;
  }

  /**
   * @param {"page" | "scroller" | "sticky"} kind
   * @param {Element} element
   * @param {Space} space
   * @returns {Space}
   */
  #inNewLayer(kind, element, space, scale = { x: 1, y: 1 }) {
    if (this.layers.length >= MAX_LAYERS || isEmpty(space.clip)) return space;
    const layer = new Layer(kind, element, space.layer, space.clip === EVERYWHERE ? null : space.clip);
    layer.scale = scale;
    this.layers.push(layer.measure());
    return { layer, clip: EVERYWHERE };
  }
}

/**
 * Applies the `clip` property of an absolutely positioned element.
 * @param {Space} space
 * @param {string} clip
 * @param {Rect} client The element's box.
 * @returns {Space}
 */
export function clippedBy(space, clip, client) {
  if (clip === "auto") return space;
  const { left: x, top: y, right: endX, bottom: endY } = space.layer.fromClient(client);
  const [top = 0, right = endX - x, bottom = endY - y, left = 0] = clip
    .slice("rect(".length)
    .split(",")
    .map((edge) => (edge.includes("auto") ? undefined : Number.parseFloat(edge)));
  const rect = { left: x + left, top: y + top, right: x + right, bottom: y + bottom };
  return { layer: space.layer, clip: intersection(space.clip, rect) };
}
