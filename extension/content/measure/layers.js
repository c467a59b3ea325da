// A layer is content that moves as one when something scrolls. Boxes are measured once, in their layer,
// and scrolling then only costs one offset for each layer.

/** @typedef {import("./rect.js").Rect} Rect */

/** @type {Record<string, WeakMap<Element, number>>} A layer keeps its id from one scan to the next. */
const ids = { scroller: new WeakMap(), sticky: new WeakMap() };
let lastId = 1;

export class Layer {
  /** A point in this layer is the point in its parent plus this. */
  offset = { x: 0, y: 0 };
  /** The same from the viewport. */
  shift = { x: 0, y: 0 };
  /** From scroll positions to the viewport's pixels, under a transform. */
  scale = { x: 1, y: 1 };

  /**
   * @param {"viewport" | "page" | "scroller" | "sticky"} kind
   * @param {Element} element
   * @param {Layer | null} parent
   * @param {Rect | null} clip In the parent.
   */
  constructor(kind, element, parent, clip) {
    this.kind = kind;
    this.element = element;
    this.parent = parent;
    this.clip = clip;
    if (kind in ids && !ids[kind].has(element)) ids[kind].set(element, ++lastId);
    this.id = ids[kind]?.get(element) ?? Number(kind === "page");
  }

  /** Its parent must have been measured first. */
  measure() {
    if (!this.parent) return this;
    const above = this.parent.shift;
    if (this.kind === "page") this.offset = { x: scrollX, y: scrollY };
    else if (this.kind === "scroller") {
      this.offset = { x: this.element.scrollLeft * this.scale.x, y: this.element.scrollTop * this.scale.y };
    } else if (this.element.isConnected) {
      const { left, top } = this.element.getBoundingClientRect();
      this.offset = { x: -left - above.x, y: -top - above.y };
    }
    this.shift = { x: above.x + this.offset.x, y: above.y + this.offset.y };
    return this;
  }

  /** All that a scroller holds, in client pixels. */
  scrollArea() {
    const { element, scale, offset } = this;
    const { x, y } = element.getBoundingClientRect();
    return new DOMRect(
      x - offset.x,
      y - offset.y,
      element.scrollWidth * scale.x,
      element.scrollHeight * scale.y,
    );
  }

  /**
   * @param {Rect} client
   * @returns {Rect}
   */
  fromClient({ left, top, right, bottom }) {
    const { x, y } = this.shift;
    return { left: left + x, top: top + y, right: right + x, bottom: bottom + y };
  }

  /**
   * @param {Rect} rect
   * @returns {Rect}
   */
  toClient({ left, top, right, bottom }) {
    const { x, y } = this.shift;
    return { left: left - x, top: top - y, right: right - x, bottom: bottom - y };
  }
}
