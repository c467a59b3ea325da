// The glance card's elements. All its words are drawn by CSS from attributes, since a page's
// `window.find` searches the text of a closed shadow root too.

import { IN_FRAMES, labelOf, linesOf } from "../../shared/label.js";
import { createLayer } from "../layer.js";
import { h } from "../tagging/element.js";
import { TAB } from "./room.js";
import { STYLE } from "./style.js";

/**
 * @typedef {import("./room.js").Shape} Shape
 * @typedef {import("./card.js").Spot} Spot
 * @typedef {[string, import("../../shared/shortlist.js").Excerpt]} Area
 * @typedef {object} Actions
 * @property {(aoi: string) => void} go
 * @property {() => void} open
 * @property {() => void} shrink
 * @property {() => void} close
 * @property {() => void} moved
 * @property {() => void} scrolled
 * @property {() => void} findRoom
 * @property {(() => void) | undefined} compare
 */

const KEY_STEP_PX = 24;
/** A click that wobbles less than this is no drag. */
const DRAG_PX = 4;
const RING_MS = 1200;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {"span" | "button"} tag
 * @param {string} className
 * @param {string} text
 * @param {Record<string, unknown>} [properties]
 */
function words(tag, className, text, properties) {
  const element = h(tag, { className, ...properties });
  element.dataset.text = text;
  return element;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {string} label
 * @param {() => void} [onclick]
 */
const button = (className, text, label, onclick) =>
  words("button", className, text, { ariaLabel: label, title: label, onclick });

export class GlanceView {
  shape = TAB;
  /** @type {string[]} */
  #keptWhenBrief = [];
  #layer = createLayer(STYLE, "gazevote-glance");
  #areas = h("div", { className: "areas" });
  #note = words("span", "note", IN_FRAMES, { hidden: true });
  #ring = h("div", { className: "ring" });
  #card;
  #actions;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const grip = button(
      "grip",
      "At a glance",
      "Move: drag, or use the arrow keys. Double-click or Home to undo",
    );
    const header = h(
      "header",
      {},
      grip,
      ...(actions.compare
        ? [button("compare", "Compare", "Compare what you have seen", actions.compare)]
        : []),
      button("shrink", "–", "Shrink to the edge", actions.shrink),
      button("close", "×", "Close for this listing", actions.close),
    );
    const tab = button("open", "‹", "Show what matters at a glance", actions.open);
    this.#card = h("section", { ariaLabel: "At a glance" }, header, this.#areas, this.#note, tab);
    this.#card.addEventListener("keydown", (event) => event.key === "Escape" && actions.shrink());
    this.#areas.addEventListener("scroll", actions.scrolled);
    this.#makeMovable(grip);
    this.#layer.root.append(this.#ring, this.#card);
  }

  /**
   * @param {Area[]} areas
   * @param {boolean} hasFrames Whether more areas lie in frames.
   */
  fill(areas, hasFrames) {
    this.#note.hidden = !hasFrames;
    const focused = [...this.#areas.children].findIndex((area) => area.matches(":focus"));
    this.#areas.replaceChildren(...areas.map((area) => this.#areaButton(area)));
    this.keepWhenBrief(this.#keptWhenBrief);
    /** @type {HTMLElement | undefined} */ (this.#areas.children[focused])?.focus();
  }

  /** @param {string[]} aois With none, a brief card leaves nothing out. */
  keepWhenBrief(aois) {
    this.#keptWhenBrief = aois;
    for (const area of this.#areas.querySelectorAll("button"))
      area.classList.toggle("in-view", aois.length > 0 && !aois.includes(area.value));
  }

  /**
   * Takes the shape, and stays within the viewport.
   * @param {Shape} shape
   * @param {{left: number, top: number}} corner
   * @returns {DOMRect} Its box.
   */
  show(shape, { left, top }) {
    this.shape = shape;
    this.#card.dataset.form = shape.form;
    this.#card.style.cssText = `--width: ${shape.width}px; --lines: ${shape.lines ?? 2}; left: 0; top: 0`;
    const spare = this.#spare;
    this.#card.style.left = `${Math.max(0, Math.min(left, spare.x))}px`;
    this.#card.style.top = `${Math.max(0, Math.min(top, spare.y))}px`;
    return this.box;
  }

  /** @param {Spot} spot */
  showAt({ shape, x, y }) {
    this.show(shape, { left: 0, top: 0 });
    return this.show(shape, { left: x * this.#spare.x, top: y * this.#spare.y });
  }

  /** @returns {Spot} */
  get spot() {
    const [{ left, top }, spare] = [this.box, this.#spare];
    return { shape: this.shape, x: left / (spare.x || 1), y: top / (spare.y || 1) };
  }

  get #spare() {
    const { box, viewport } = this;
    return { x: viewport.width - box.width, y: viewport.height - box.height };
  }

  get box() {
    return this.#card.getBoundingClientRect();
  }

  /** @returns {[string, DOMRect][]} Each area that it shows now, with the box of its excerpt. */
  get parts() {
    return [...this.#areas.querySelectorAll("button")].map((area) => [
      area.value,
      area.getBoundingClientRect(),
    ]);
  }

  /** Without the scroll bars. */
  get viewport() {
    return this.#layer.root.host.getBoundingClientRect();
  }

  focus() {
    const entries = /** @type {HTMLElement[]} */ ([...this.#card.querySelectorAll(".area, .open")]);
    entries.find((entry) => entry.checkVisibility())?.focus();
  }

  /** @param {DOMRect} box Where a click has led. */
  pointAt({ left, top, width, height }) {
    this.#ring.style.cssText = `left: ${left - 9}px; top: ${top - 9}px; width: ${width + 18}px; height: ${height + 18}px`;
    this.#ring.animate({ opacity: [1, 1, 0] }, RING_MS);
  }

  remove() {
    this.#layer.remove();
  }

  /** @param {Area} area */
  #areaButton([aoi, { text, picture }]) {
    const lines = linesOf(text).map(({ line, isLead }) => words("span", isLead ? "lead" : "", line));
    // An embedded map, say, has neither words nor a picture to copy.
    if (!text && !picture) lines.push(words("span", "", "Click to see it"));
    const column = h("span", { className: "words" }, words("span", "name", labelOf(aoi)), ...lines);
    const onclick = () => this.#actions.go(aoi);
    const area = h("button", { className: "area", value: aoi, title: text || labelOf(aoi), onclick }, column);
    area.classList.toggle("picture", !lines.length);
    if (picture) area.append(h("img", { src: picture, alt: "", draggable: false }));
    return area;
  }

  /** @param {HTMLElement} grip */
  #makeMovable(grip) {
    let isDragged = false;
    grip.addEventListener("pointerdown", (down) => {
      const { left, top } = this.box;
      grip.setPointerCapture(down.pointerId);
      grip.onpointermove = ({ clientX, clientY }) => {
        const [x, y] = [clientX - down.clientX, clientY - down.clientY];
        isDragged ||= Math.hypot(x, y) >= DRAG_PX;
        if (isDragged) this.show(this.shape, { left: left + x, top: top + y });
      };
    });
    grip.addEventListener("lostpointercapture", () => {
      grip.onpointermove = null;
      if (isDragged) this.#actions.moved();
      isDragged = false;
    });
    grip.addEventListener("dblclick", this.#actions.findRoom);
    grip.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS) && event.key !== "Home") return;
      // The page may turn its gallery on these keys.
      event.stopPropagation();
      event.preventDefault();
      if (event.key === "Home") return this.#actions.findRoom();
      const [[x, y], { left, top }] = [ARROWS[event.key], this.box];
      this.show(this.shape, { left: left + x * KEY_STEP_PX, top: top + y * KEY_STEP_PX });
      this.#actions.moved();
    });
  }
}
