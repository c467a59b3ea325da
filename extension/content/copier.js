// Copies the listing, and each card that scrolls into view, to the worker for the shortlist.
// What is copied and when never depends on the gaze: only the worker knows what was looked at.

import { excerptOf, textIn } from "./excerpt.js";
import { cards } from "./items.js";
import { lastingAddress, mainLink } from "./tagging/card-ids.js";

/**
 * @typedef {import("./tags.js").Tag} Tag
 * @typedef {import("./items.js").Item} Item
 * @typedef {import("../shared/shortlist.js").Copy} Copy
 */

/** A single-page app changes its content and its address within this time, in either order. */
const SETTLE_MS = 400;
const MAX_AREAS = 100;
const MAX_TITLE_CHARS = 160;

/**
 * The elements of each area, for each item. Those outside all cards are under `undefined`.
 * @param {Map<Element, Tag>} tags
 */
function areasByItem(tags) {
  /** @type {Map<Item | undefined, Map<string, Element[]>>} */
  const byItem = new Map();
  for (const [element, { aoi, item }] of tags) {
    const areas = byItem.get(item) ?? new Map();
    byItem.set(item, areas);
    if (areas.has(aoi)) areas.get(aoi).push(element);
    else if (areas.size < MAX_AREAS) areas.set(aoi, [element]);
  }
  return byItem;
}

/**
 * The areas of a detail page's own listing, without those of the similar ones below it.
 * @param {Map<Element, Tag>} tags
 * @returns {Map<string, Element[]>}
 */
export function listingAreas(tags) {
  const byItem = areasByItem(tags);
  // A site may mark the listing itself as an item.
  return byItem.get(byItem.size === 1 ? [...byItem.keys()][0] : undefined) ?? new Map();
}

export class Copier {
  /** @type {{trial: string, after_decision?: boolean} | undefined} Set while this is a detail page's top frame. */
  #trial;
  #isOn = false;
  #hasFrames = false;
  /** The listing that was copied last, to tell whether a decision has brought another to the same address. */
  #last = { trial: "", url: "", text: "", suffix: "", textBefore: "" };
  /** @type {Map<string | number, string>} By trial or item number. */
  #sent = new Map();
  /** @type {Set<Element>} */
  #watched = new Set();
  /** @type {Set<Element>} */
  #inView = new Set();
  #views = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) this.#inView[isIntersecting ? "add" : "delete"](target);
    this.#changed();
  });
  #edits = new MutationObserver(() => this.#changed());
  #timer = 0;
  #tags;
  #post;
  #onChange;

  /**
   * @param {Map<Element, Tag>} tags
   * @param {(message: object) => void} post
   * @param {() => void} onChange Is called when what the areas show may have changed.
   * @param {AbortSignal} signal
   */
  constructor(tags, post, onChange, signal) {
    this.#tags = tags;
    this.#post = post;
    this.#onChange = onChange;
    const loaded = (/** @type {Event} */ { target }) =>
      target instanceof Element && target.closest("[data-aoi], [data-aoi-item]") && this.#changed();
    document.addEventListener("load", loaded, { signal, capture: true });
    document.addEventListener("readystatechange", () => this.#changed(), { signal });
    signal.addEventListener("abort", () => {
      for (const observer of [this.#views, this.#edits]) observer.disconnect();
      clearTimeout(this.#timer);
    });
  }

  /**
   * @param {boolean} isOn
   * @param {{trial: string, after_decision?: boolean}} [listingTrial] Given if this frame shows a listing.
   */
  use(isOn, listingTrial) {
    if (isOn === this.#isOn && listingTrial === this.#trial) return;
    this.#isOn = isOn;
    this.#trial = listingTrial;
    this.#forgetGone();
    this.#changed();
  }

  /** @param {boolean} hasFrames Whether some of the page's areas lie in frames, out of this one's reach. */
  noteFrames(hasFrames) {
    if (hasFrames !== this.#hasFrames) this.#changed();
    this.#hasFrames = hasFrames;
  }

  /** The worker may have restarted, and then knows nothing of this frame. */
  resend() {
    this.#sent.clear();
    this.#changed();
  }

  retagged() {
    const now = new Set(cards.keys());
    for (const card of this.#watched.difference(now)) {
      this.#views.unobserve(card);
      this.#inView.delete(card);
    }
    for (const card of now.difference(this.#watched)) this.#views.observe(card);
    this.#watched = now;
    this.#forgetGone();
    this.#changed();
  }

  /** Does now what is due anyway. */
  flush() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (document.readyState === "loading") return;
    this.#edits.disconnect();
    this.#onChange();
    if (this.#trial) this.#copyListing(this.#trial);
    if (this.#isOn && this.#inView.size) this.#copyCards();
  }

  /** A copy can hold a picture, and a single-page app shows listing after listing. */
  #forgetGone() {
    const present = new Set([this.#trial?.trial, ...cards.values().map((item) => item.number)]);
    for (const of of this.#sent.keys()) if (!present.has(of)) this.#sent.delete(of);
  }

  #changed() {
    this.#timer ||= setTimeout(() => this.flush(), SETTLE_MS);
  }

  /** @param {{trial: string, after_decision?: boolean}} begin */
  #copyListing({ trial, after_decision }) {
    const areas = listingAreas(this.#tags);
    this.#watchEdits([...areas.values()].flat());
    const hasFrames = this.#hasFrames;
    if (!this.#isOn || !(areas.size || hasFrames)) return;
    const [values, url, last] = [valuesOf(areas), location.href, this.#last];
    const title = titleOf(areas, document.querySelector("h1"));
    const text = [title, ...values.map(([, { text, picture }]) => text || picture?.slice(-200))].join();
    // A single-page app shows the last listing under the new address until the next has loaded.
    if (trial !== last.trial && url !== last.url && text === last.text) return;
    if (trial !== last.trial) last.textBefore = after_decision && url === last.url ? last.text : "";
    if (url !== last.url) last.suffix = "";
    if (last.textBefore && last.textBefore !== text) last.suffix = ` ${trial}`;
    Object.assign(last, { trial, url, text });
    const address = lastingAddress(url) + last.suffix;
    this.#send(trial, { id: "", address, url, title: title || document.title || url, values, hasFrames });
  }

  #copyCards() {
    const byItem = areasByItem(this.#tags);
    this.#watchEdits(this.#inView);
    for (const item of new Set(this.#inView.values().map((card) => cards.get(card)))) {
      if (!item) continue;
      const [card] = item.elements;
      const [areas, link] = [byItem.get(item) ?? new Map(), mainLink(card)];
      const url = link?.href ?? location.href;
      const heading = card.querySelector("h1, h2, h3, h4, h5, h6, [role=heading], address");
      const title = titleOf(areas, heading, link, card) || url;
      const address = lastingAddress(url) + (link ? "" : ` ${item.id} ${title}`);
      const picture = excerptOf("", [card])?.picture;
      this.#send(item.number, { id: item.id, address, url, title, picture, values: valuesOf(areas) });
    }
  }

  /** @param {Iterable<Element>} elements */
  #watchEdits(elements) {
    for (const each of elements)
      this.#edits.observe(each, { subtree: true, childList: true, characterData: true });
  }

  /**
   * @param {string | number} of The listing's trial, or the card's item number.
   * @param {Copy} copy
   */
  #send(of, copy) {
    const text = JSON.stringify(copy);
    if (this.#sent.get(of) !== text) this.#post({ type: "copy", of, copy });
    this.#sent.set(of, text);
  }
}

/**
 * @param {Map<string, Element[]>} areas
 * @returns {Copy["values"]}
 */
function valuesOf(areas) {
  return [...areas].flatMap(([aoi, elements]) => {
    const excerpt = excerptOf(aoi, elements);
    return excerpt ? [[aoi, excerpt]] : [];
  });
}

/**
 * The first line of the area `title`, or else of the first of the others that has text.
 * @param {Map<string, Element[]>} areas
 * @param {(Element | null | undefined)[]} others
 */
function titleOf(areas, ...others) {
  const texts = [areas.get("title")?.[0], ...others]
    .values()
    .map((element) => (element ? textIn(element) : ""));
  return (texts.find(Boolean) ?? "").split("\n")[0].slice(0, MAX_TITLE_CHARS).toWellFormed();
}
