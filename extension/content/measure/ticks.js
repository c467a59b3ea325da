// Tells a few changed words, as of a clock or a counter, from changes that call for a new scan.

import { MIN_LETTERS } from "./text.js";

/**
 * @typedef {object} Extent An element as the last scan found it.
 * @property {number} width
 * @property {number} height
 * @property {boolean} isWords Whether it is inline and in the flow, as bold text is.
 */

/** A fifth of a degree, which no tracker resolves. Digits differ in width, so a clock's box jitters. */
export const JITTER_PX = 8;
/** One line of floating text hides too little to matter, however long it gets. */
export const LINE_PX = 24;
const MAX_TICKS = 200;
export const SHEETS = "style, link";

export class Ticks {
  /** @type {Set<Element>} The elements whose words have changed since the last check. */
  #edited = new Set();
  /** @type {Set<Element>} */
  #removed = new Set();
  /** @type {WeakSet<Node>} */
  #harmless = new WeakSet();

  /**
   * @param {MutationRecord} record Of a change to text or children, which involves no AOI.
   * @returns {boolean} False if it is plainly more than a tick.
   */
  note({ target, oldValue, removedNodes }) {
    const element = target instanceof Element ? target : target.parentElement;
    if (!element || element.matches(SHEETS) || this.#edited.size + this.#removed.size > MAX_TICKS)
      return false;
    const before = oldValue ?? [...removedNodes].map((node) => node.textContent).join("");
    if (before.trim().length >= MIN_LETTERS) return false;
    this.#edited.add(element);
    for (const node of removedNodes) {
      if (node instanceof Element)
        for (const part of [node, ...node.querySelectorAll("*")]) this.#removed.add(part);
    }
    return true;
  }

  /**
   * Whether the last scan still holds after the changes noted. They are then forgotten.
   * @param {WeakMap<Element, Extent>} extents Sizes are compared with the scan's, so small steps can't add up.
   */
  leaveAsMeasured(extents) {
    const holds =
      this.#removed.values().every((element) => extents.get(element)?.isWords ?? !element.matches(SHEETS)) &&
      this.#edited.values().every((element) => !element.isConnected || this.#isHarmless(element, extents));
    this.forget();
    return holds;
  }

  forget() {
    this.#edited.clear();
    this.#removed.clear();
  }

  /**
   * Whether a layout shift is only that of ticking words, which are checked at each tick anyway.
   * @param {{sources?: {node: Node | null, previousRect: DOMRect, currentRect: DOMRect}[]}} shift
   */
  explains({ sources = [] }) {
    return (
      sources.length > 0 &&
      sources.every(
        ({ node, previousRect, currentRect }) =>
          Math.abs(currentRect.x - previousRect.x) <= JITTER_PX &&
          currentRect.y === previousRect.y &&
          [node, node?.parentNode].some((part) => part && this.#harmless.has(part)),
      )
    );
  }

  /**
   * @param {Element} element
   * @param {WeakMap<Element, Extent>} extents
   * @returns {boolean}
   */
  #isHarmless(element, extents) {
    const was = extents.get(element);
    if (!was) {
      // Hidden all along, like a page's title, or made by an earlier tick.
      const parent = element.parentElement;
      if (element.checkVisibility()) return isWords(element) && !!parent && this.#isHarmless(parent, extents);
      return getComputedStyle(element).display !== "contents" && !element.querySelector(SHEETS);
    }
    if (!holdsFewWords(element) || !keepsSize(element, was)) return false;
    // Words that grow a little can still push others onto a new line.
    let block = element;
    while (extents.get(block)?.isWords && block.parentElement) block = block.parentElement;
    const blockWas = extents.get(block);
    if (!blockWas || !keepsSize(block, blockWas)) return false;
    this.#harmless.add(element);
    return true;
  }
}

/** @param {Element} element */
function isWords(element) {
  const { display, position } = getComputedStyle(element);
  return display === "inline" && position === "static" && !element.clientWidth;
}

/** @param {Element} element */
function holdsFewWords(element) {
  if (element.childElementCount > MIN_LETTERS || element.querySelector("[data-aoi]")) return false;
  return element.textContent.trim().length < MIN_LETTERS && [...element.querySelectorAll("*")].every(isWords);
}

/**
 * @param {Element} element
 * @param {Extent} was
 */
function keepsSize(element, was) {
  const { width, height } = element.getBoundingClientRect();
  if (Math.abs(width - was.width) <= JITTER_PX && Math.abs(height - was.height) < 0.5) return true;
  const floats = /fixed|absolute/.test(getComputedStyle(element).position);
  return floats && Math.max(height, was.height) <= LINE_PX && !element.closest("[data-aoi]");
}
