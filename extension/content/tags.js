// Follows which elements carry data-aoi, in the document and its shadow roots.

import { STATE } from "./paint.js";
import { ownHosts, roots, shadowRootOf } from "./roots.js";

/** @typedef {{id: number, aoi: string}} Tag */

const MAX_ELEMENTS = 20_000;
const MAX_NAME_LENGTH = 80;
const OWN_ATTRIBUTES = new Set(["data-aoi", STATE]);
const RULE_ATTRIBUTES = new Set(["class", "id"]);
const OBSERVED = { subtree: true, childList: true, attributeOldValue: true, characterData: true };

/** Tells this frame from the others of its tab. The top one is 0. */
export const FRAME = window === top ? 0 : 1 + Math.floor(Math.random() * 2 ** 22);
let lastId = FRAME * 2 ** 30;

export class Tags {
  /** @type {Map<Element, Tag>} */
  all = new Map();
  #observer = new MutationObserver((records) => this.#mutated(records));
  /** No event tells when a custom element gets its shadow root, but its size changes with it. */
  #awaitedHosts = new ResizeObserver((entries) => {
    for (const { target } of entries) this.#lookInto(target);
  });
  #doneThisFrame = false;
  #stale = { rules: false, tags: false };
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
    signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      this.#awaitedHosts.disconnect();
    });
  }

  start() {
    roots.clear();
    this.addRoot(document);
  }

  /** @param {Document | ShadowRoot} root */
  addRoot(root) {
    if (roots.has(root)) return;
    roots.add(root);
    this.#observer.observe(root, OBSERVED);
    this.#hooks.rootFound(root);
    this.#findComponents(root);
    this.#stale = { rules: true, tags: true };
    this.#retagBeforePaint();
  }

  /** @param {MutationRecord[]} records */
  #mutated(records) {
    /** @type {Set<Node>} */
    const added = new Set();
    let changed = false;
    for (const { type, attributeName: name, oldValue, addedNodes, removedNodes, target } of records) {
      // Scroll handlers often set what is set already.
      if (name && target instanceof Element && target.getAttribute(name) === oldValue) continue;
      changed = true;
      const nodes = name ? [] : [...addedNodes, ...removedNodes];
      this.#stale.tags ||= OWN_ATTRIBUTES.has(name ?? "") || nodes.some((node) => node instanceof Element);
      this.#stale.rules ||= this.#stale.tags || type === "childList" || RULE_ATTRIBUTES.has(name ?? "");
      for (const node of addedNodes) {
        if (node instanceof Element && added.add(node) && !added.has(target)) this.#findComponents(node);
      }
    }
    // A class may change in every frame, so what it means to the rules is left to the next scan.
    if (this.#stale.tags) this.#retagBeforePaint();
    if (changed) this.#hooks.mutated();
  }

  /**
   * Custom elements are looked at now, before they are painted. Other hosts are found by the next scan.
   * @param {Element | Document | ShadowRoot} node
   */
  #findComponents(node) {
    for (const element of [node, ...node.querySelectorAll("*")]) {
      if (element instanceof Element && element.localName.includes("-")) this.#lookInto(element);
    }
  }

  /** @param {Element} host */
  #lookInto(host) {
    const root = shadowRootOf(host);
    if (root) this.addRoot(root);
    if (host.matches(":defined")) this.#awaitedHosts.unobserve(host);
    else if (!ownHosts.has(host)) this.#awaitedHosts.observe(host);
  }

  /** At once, and for further changes in the same frame once more, just before it is painted. */
  #retagBeforePaint() {
    if (this.#doneThisFrame) return;
    this.#doneThisFrame = true;
    this.retag();
    requestAnimationFrame(() => {
      this.#doneThisFrame = false;
      this.retag();
    });
  }

  retag() {
    if (!this.#stale.rules || this.#signal.aborted) return;
    for (const root of roots) if (!root.isConnected) roots.delete(root);
    this.#hooks.applyRules();
    // What the rules have just tagged counts at once.
    const records = this.#observer.takeRecords();
    this.#stale.rules = false;
    if (records.length) this.#mutated(records);
    if (this.#stale.tags) this.#collect();
  }

  #collect() {
    this.#stale.tags = false;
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
