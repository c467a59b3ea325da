// Follows which elements carry data-aoi or data-aoi-item, in the document and its shadow roots.

import { collectItems, ITEM, itemAround } from "./items.js";
import { STATE } from "./paint.js";
import { ownHosts, roots, shadowRootOf } from "./roots.js";

/** @typedef {{id: number, aoi: string, item?: import("./items.js").Item}} Tag */

const MAX_ELEMENTS = 20_000;
const MAX_NAME_LENGTH = 80;
/** With more, matching the rules again is as quick as asking whether that is needed. */
const MAX_EDITS = 20;
const OWN_ATTRIBUTES = new Set(["data-aoi", ITEM, STATE]);
const TAGGED = `[data-aoi], [${ITEM}]`;
const RULE_ATTRIBUTES = new Set(["class", "id", "href"]);
const OBSERVED = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };

/** Tells this frame from the others of its tab. The top one is 0. */
export const FRAME = window === top ? 0 : 1 + Math.floor(Math.random() * 2 ** 22);
let lastId = FRAME * 2 ** 30;
const newId = () => ++lastId;
/** @type {Map<string, Tag>} By place. They are kept for cards that come back, as in a list that recycles its rows. */
const inItems = new Map();

export class Tags {
  /** @type {Map<Element, Tag>} */
  all = new Map();
  /**
   * Is offered each change that adds, removes or renames no AOI. What it takes is not passed to `mutated`.
   * @type {(record: MutationRecord) => boolean}
   */
  takeEdit = () => false;
  #observer = new MutationObserver((records) => this.#mutated(records));
  /** No event tells when a custom element gets its shadow root, but its size changes with it. */
  #awaitedHosts = new ResizeObserver((entries) => {
    for (const { target } of entries) this.#lookInto(target);
  });
  #doneThisFrame = false;
  #stale = { rules: false, tags: false };
  /** @type {Set<Node>} Where text, children or classes have changed with no AOI among them. */
  #edited = new Set();
  #hooks;
  #signal;

  /**
   * @param {object} hooks
   * @param {(edited?: Set<Node>) => void} hooks.applyRules Is told where, if nothing else has changed.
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
    let hasNewElements = false;
    for (const record of records) {
      const { attributeName: name, oldValue, addedNodes, removedNodes, target } = record;
      // Scroll handlers often set what is set already.
      if (name && target instanceof Element && target.getAttribute(name) === oldValue) continue;
      const elements = name ? [] : [...addedNodes, ...removedNodes].filter((node) => node instanceof Element);
      hasNewElements ||= elements.length > 0;
      this.#stale.tags ||=
        OWN_ATTRIBUTES.has(name ?? "") || elements.some((e) => e.matches(TAGGED) || e.querySelector(TAGGED));
      if (this.#stale.tags || !this.takeEdit(record)) changed = true;
      const mayMatchAnew = RULE_ATTRIBUTES.has(name ?? "");
      this.#stale.rules ||=
        this.#stale.tags || (mayMatchAnew && this.all.has(/** @type {Element} */ (target)));
      if ((!name || mayMatchAnew) && !this.#stale.rules) this.#edited.add(target);
      this.#stale.rules ||= this.#edited.size > MAX_EDITS;
      for (const node of addedNodes) {
        if (node instanceof Element && added.add(node) && !added.has(target)) this.#findComponents(node);
      }
    }
    // A class may change in every frame, so what it means to the rules is left to the next scan.
    if (this.#stale.tags || hasNewElements) this.#retagBeforePaint();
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
    if (!(this.#stale.rules || this.#edited.size) || this.#signal.aborted) return;
    for (const root of roots) if (!root.isConnected) this.#stale.tags = roots.delete(root);
    this.#hooks.applyRules(this.#stale.rules || this.#stale.tags ? undefined : this.#edited);
    this.#edited.clear();
    // What the rules have just tagged counts at once.
    const records = this.#observer.takeRecords();
    this.#stale.rules = false;
    if (records.length) this.#mutated(records);
    if (this.#stale.tags) this.#collect();
  }

  #collect() {
    this.#stale.tags = false;
    collectItems(newId);
    const replaced = this.#byPlace();
    const known = new Map(this.all);
    const placeOf = placeCounter();
    this.all.clear();
    for (const root of roots) {
      for (const element of root.querySelectorAll("[data-aoi]")) {
        const aoi = (element.getAttribute("data-aoi") ?? "").trim().toWellFormed();
        if (!aoi || aoi.length > MAX_NAME_LENGTH || this.all.size >= MAX_ELEMENTS) continue;
        const item = itemAround(element);
        const place = placeOf({ aoi, item });
        const own = known.get(element);
        // An element that a framework rendered anew is still the same one to the person.
        // One that it filled with another item is not.
        const outside = own?.aoi === aoi && !own.item ? own : replaced.get(place);
        const tag = (item ? inItems.get(place) : outside) ?? { id: newId(), aoi, item };
        if (item) inItems.set(place, tag);
        this.all.set(element, tag);
      }
    }
    this.#hooks.retagged();
  }

  /** The tags of elements that have gone, by their place. */
  #byPlace() {
    /** @type {Map<string, Tag>} */
    const gone = new Map();
    const placeOf = placeCounter();
    for (const [element, tag] of this.all) {
      const place = placeOf(tag);
      if (!element.isConnected) gone.set(place, tag);
    }
    return gone;
  }
}

/** Makes a function that names each tag in turn by its item, its AOI, and how many such came before it. */
function placeCounter() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {Omit<Tag, "id">} */ { aoi, item }) => {
    const kind = `${item?.number} ${aoi}`;
    const count = counts.get(kind) ?? 0;
    counts.set(kind, count + 1);
    return `${count} ${kind}`;
  };
}
