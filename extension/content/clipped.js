// A highlight is drawn outside its element, where an ancestor may clip it. Those get another look.

import { parentOf } from "./roots.js";

const CLIPPED = "data-aoi-clipped";
const FLUSH_PX = 2;

export class ClippedHighlights {
  /** @type {Set<Element>} */
  #watched = new Set();
  /** @type {Map<Element, Element>} Those in view that are clipped, each with what is marked for it. */
  #marked = new Map();
  /** @type {Map<Element, string>} */
  #looks = new Map();
  /** It reports as an element comes into view, inline ones too, and forces no layout. */
  #inView = new IntersectionObserver(
    (entries) => {
      /** @type {Map<Element, Element>} */
      const clippers = new Map();
      const marked = new Map(this.#marked);
      for (const { target, isIntersecting } of entries) {
        const standIn = isIntersecting && this.#watched.has(target) && standInFor(target, clippers);
        if (standIn) marked.set(target, standIn);
        else marked.delete(target);
      }
      this.#mark(marked);
    },
    // The next slide of a gallery touches the frame, and is not in view for that.
    { threshold: 0.001 },
  );

  /** @param {Set<Element>} highlighted */
  follow(highlighted) {
    for (const element of this.#watched.difference(highlighted)) this.#inView.unobserve(element);
    for (const element of highlighted.difference(this.#watched)) this.#inView.observe(element);
    this.#watched = highlighted;
    this.#mark(new Map(this.#marked.entries().filter(([element]) => highlighted.has(element))));
  }

  /** @param {Map<Element, Element>} marked */
  #mark(marked) {
    const looks = new Map(marked.entries().flatMap(([element, standIn]) => looksFor(element, standIn)));
    for (const element of this.#looks.keys()) if (!looks.has(element)) element.removeAttribute(CLIPPED);
    for (const [element, look] of looks)
      if (this.#looks.get(element) !== look) element.setAttribute(CLIPPED, look);
    this.#looks = looks;
    this.#marked = marked;
  }
}

/**
 * @param {Element} element
 * @param {Element} standIn
 * @returns {[Element, string][]}
 */
function looksFor(element, standIn) {
  // A tint would lie on a background photo.
  if (standIn === element) return element.textContent.trim() ? [[element, "tint"]] : [];
  // The outlines of the slides beside it would reach into the frame.
  const slides = standIn.querySelectorAll(
    `[data-aoi="${CSS.escape(element.getAttribute("data-aoi") ?? "")}"]`,
  );
  return [
    [standIn, "frame"],
    ...slides.values().map((slide) => /** @type {[Element, string]} */ ([slide, "framed"])),
  ];
}

/**
 * @param {Element} element
 * @param {Map<Element, Element>} clippers
 * @returns {Element | undefined} Nothing if at least two sides of its outline can be seen. Else the frame that it
 *   fills, which can have the outline in its place, or itself, for a tint.
 */
function standInFor(element, clippers) {
  const clipper = clipperOf(element, clippers);
  const [box, frame] = [element, clipper].map((each) => each.getBoundingClientRect());
  /** @type {(start: "left" | "top", end: "right" | "bottom") => number} */
  const clippedSides = (start, end) =>
    box[end] - box[start] >= frame[end] - frame[start] - 2 * FLUSH_PX
      ? 2
      : [start, end].filter((side) => Math.abs(box[side] - frame[side]) <= FLUSH_PX).length;
  const sides = clippedSides("left", "right") + clippedSides("top", "bottom");
  if (!box.height || sides < 3) return undefined;
  if (sides === 3 || clipper.matches("html, body")) return element;
  const outer = standInFor(clipper, clippers);
  return outer === clipper ? element : (outer ?? clipper);
}

/**
 * The nearest ancestor that clips, or the root.
 * @param {Element} element
 * @param {Map<Element, Element>} known By parent. Cards share most of their ancestors.
 * @returns {Element}
 */
function clipperOf(element, known) {
  const parent = parentOf(element);
  if (!parent) return element;
  const clipper =
    known.get(parent) ??
    (getComputedStyle(parent).overflow === "visible" ? clipperOf(parent, known) : parent);
  known.set(parent, clipper);
  return clipper;
}
