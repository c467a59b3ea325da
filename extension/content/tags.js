// Follows which elements carry data-aoi, in the document and its shadow roots.

import { STATE } from "./paint.js";
import { roots, shadowRootOf } from "./roots.js";

/** @typedef {{id: number, aoi: string}} Tag */

const MAX_ELEMENTS = 20_000;
const MAX_NAME_LENGTH = 80;
const RETAGGING = new Set(["data-aoi", STATE, "class", "id"]);

/** Tells this frame from the others of its tab. The top one is 0. */
export const FRAME = window === top ? 0 : 1 + Math.floor(Math.random() * 2 ** 22);
let lastId = FRAME * 2 ** 30;

export class Tags {
  /** @type {Map<Element, Tag>} */
  all = new Map();
  #observer = new MutationObserver((records) => this.#mutated(records));
  #doneThisFrame = false;
  #stale = false;
  #hooks;
  #signal;

  /**
   * @param {object} hooks
   * @param {() => void} hooks.applyRules
   * @param {() => void} hooks.retagged
   * @param {() => void} hooks.mutated
   * @param {(root: Document | ShadowRoot) => void} hooks.rootFound
   * @param {AbortSignal} signal
   */
  constructor(hooks, signal) {
    this.#hooks = hooks;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  start() {
    roots.clear();
    this.addRoot(document);
  }

  /** @param {Document | ShadowRoot} root */
  addRoot(root) {
    if (roots.has(root)) return;
    roots.add(root);
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    this.#hooks.rootFound(root);
    this.#findComponents(root);
    this.#retagBeforePaint();
  }

  /** @param {MutationRecord[]} records */
  #mutated(records) {
    /** @type {Set<Node>} */
    const added = new Set();
    let retag = false;
    for (const { type, attributeName, addedNodes, target } of records) {
      retag ||= type === "childList" || RETAGGING.has(attributeName ?? "");
      if (type !== "childList") continue;
      for (const node of addedNodes) {
        if (node instanceof Element && added.add(node) && !added.has(target)) this.#findComponents(node);
      }
    }
    if (retag) this.#retagBeforePaint();
    this.#hooks.mutated();
  }

  /**
   * Custom elements are looked at now, before they are painted. Other hosts are found by the next scan.
   * @param {Element | Document | ShadowRoot} node
   */
  #findComponents(node) {
    for (const element of [node, ...node.querySelectorAll("*")]) {
      const root = element instanceof Element && element.localName.includes("-") && shadowRootOf(element);
      if (root) this.addRoot(root);
    }
  }

  /** At once, and for further changes in the same frame once more, just before it is painted. */
  #retagBeforePaint() {
    this.#stale = true;
    if (this.#doneThisFrame) return;
    this.#doneThisFrame = true;
    this.retag();
    requestAnimationFrame(() => {
      this.#doneThisFrame = false;
      this.retag();
    });
  }

  retag() {
    if (!this.#stale || this.#signal.aborted) return;
    this.#stale = false;
    for (const root of roots) if (!root.isConnected) roots.delete(root);
    this.#hooks.applyRules();
    const replaced = this.#byPlace();
    const known = new Map(this.all);
    /** @type {Map<string, number>} */
    const counts = new Map();
    this.all.clear();
    for (const root of roots) {
      for (const element of root.querySelectorAll("[data-aoi]")) {
        const aoi = (element.getAttribute("data-aoi") ?? "").trim().toWellFormed();
        if (!aoi || aoi.length > MAX_NAME_LENGTH || this.all.size >= MAX_ELEMENTS) continue;
        const place = counts.get(aoi) ?? 0;
        counts.set(aoi, place + 1);
        const tag = known.get(element);
        // An element that a framework rendered anew is still the same one to the person.
        this.all.set(
          element,
          tag?.aoi === aoi ? tag : (replaced.get(`${place} ${aoi}`) ?? { id: ++lastId, aoi }),
        );
      }
    }
    this.#hooks.retagged();
  }

  /** The tags of elements that have gone, by their name and their place among its elements. */
  #byPlace() {
    /** @type {Map<string, Tag>} */
    const gone = new Map();
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const [element, tag] of this.all) {
      const place = counts.get(tag.aoi) ?? 0;
      counts.set(tag.aoi, place + 1);
      if (!element.isConnected) gone.set(`${place} ${tag.aoi}`, tag);
    }
    return gone;
  }
}
