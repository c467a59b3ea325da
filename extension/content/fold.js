// Folds faded sections down to their names. adapt.css does the shrinking.

import { labelOf } from "../shared/label.js";

const FOLDED = "data-aoi-folded";
/** Folding anything lower would gain no room. */
const MIN_HEIGHT_PX = 72;
/** These can't show a name in place of their content, or tell what the page is. They stay faded. */
const UNFOLDABLE =
  "img, svg, svg *, video, canvas, iframe, object, embed, textarea, select, html, body, tr, td, h1, :has(h1)";
const BUTTON = { tabindex: "0", role: "button", "aria-expanded": "false" };

export class Folds {
  /** @type {Map<Element, string[]>} Each with the attributes that it was given. */
  #folded = new Map();
  /** @type {WeakSet<import("./tags.js").Tag>} By tag, which outlasts an element that is rendered anew. */
  #opened = new WeakSet();
  #tags;

  /**
   * @param {Map<Element, import("./tags.js").Tag>} tags
   * @param {AbortSignal} signal
   */
  constructor(tags, signal) {
    this.#tags = tags;
    for (const type of ["click", "keydown", "focusin"]) {
      addEventListener(type, (event) => this.#openFor(event), { signal, capture: true });
    }
  }

  /** @param {Element[]} faded Those that may be folded. All others open. */
  follow(faded) {
    const wanted = new Set(faded);
    for (const element of this.#folded.keys()) if (!wanted.has(element)) this.#unfold(element);
    // A clone of a folded element brings the attribute with it.
    for (const element of this.#tags.keys()) if (!this.#folded.has(element)) element.removeAttribute(FOLDED);
    // All are measured before any is changed, so that the page is laid out once.
    for (const element of faded.filter((each) => this.#shouldFold(each))) {
      const given = Object.entries({
        ...BUTTON,
        [FOLDED]: labelOf(this.#tags.get(element)?.aoi ?? ""),
      }).filter(([name]) => !element.hasAttribute(name));
      for (const [name, value] of given) element.setAttribute(name, value);
      this.#folded.set(
        element,
        given.map(([name]) => name),
      );
    }
  }

  /** @param {Element} element */
  #shouldFold(element) {
    const tag = this.#tags.get(element);
    if (!tag || this.#folded.has(element) || this.#opened.has(tag) || element.matches(UNFOLDABLE))
      return false;
    return element.clientHeight >= MIN_HEIGHT_PX && !element.matches(":focus-within");
  }

  /** @param {Element} element */
  #unfold(element) {
    for (const name of this.#folded.get(element) ?? []) element.removeAttribute(name);
    this.#folded.delete(element);
  }

  /** @param {Event} event */
  #openFor(event) {
    if (!this.#folded.size) return;
    // The path leaves out what is in a closed shadow root.
    const path = event.composedPath();
    const state = event.type === "click" ? ":hover" : ":focus-within";
    const element = this.#folded.keys().find((each) => path.includes(each) || each.matches(state));
    const tag = element && this.#tags.get(element);
    if (!element || !tag) return;
    if (event instanceof KeyboardEvent && event.key !== "Enter" && event.key !== " ") return;
    // The focus may rest on the fold, but not on something hidden in it.
    if (event.type === "focusin" && element.matches(":focus")) return;
    if (event.type !== "focusin") {
      // A fold in a card must not follow the card's link.
      event.preventDefault();
      event.stopPropagation();
    }
    this.#opened.add(tag);
    this.#unfold(element);
  }
}
