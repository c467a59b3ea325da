/** Keeps `data-aoi` on the elements that the site's rules match, and `data-aoi-item` on their cards. */

import { isValid, loadRules, storageKey } from "../../shared/rules.js";
import { ITEM } from "../items.js";
import { roots } from "../roots.js";
import { CardItems } from "./card-items.js";
import { matches, selectAll } from "./match.js";

const AOI = "data-aoi";
/**
 * Marks a tag as ours, and holds "=" and the site's own name if we replaced one. It is kept on the element
 * because carousels and page caches clone elements, and a clone's tag would pass for the site's own.
 */
const WAS = "data-aoi-was";

/** @param {string} site */
export async function followRules(site) {
  /** @type {import("../../shared/rules.js").Rule[]} */
  let rules = [];
  /** @type {Map<Element, string>} */
  let tagged = new Map();
  let stopped = false;
  const cardItems = new CardItems();

  /** @param {Set<Node>} [edited] The only nodes whose text, children or classes have changed since the last call. */
  function apply(edited) {
    if (!rules.length && !tagged.size) return;
    if (edited?.values().every((node) => isBeyondRules(node, rules))) return;
    /** @type {Map<Element, string>} */
    const wanted = new Map();
    const found = rules.map((rule) => matches(rule, roots));
    for (const [index, { aoi }] of rules.entries())
      for (const element of found[index]) wanted.set(element, aoi);
    for (const element of [...tagged.keys(), ...selectAll(`[${WAS}]`, roots)]) {
      if (!wanted.has(element)) untag(element, tagged.get(element));
    }
    for (const [element, aoi] of wanted) tag(element, aoi, tagged.get(element));
    tagged = wanted;
    cardItems.mark(found);
  }

  async function reload() {
    // The panel reports damaged storage; here it means no rules.
    const loaded = await loadRules(site).catch(() => []);
    if (stopped) return;
    rules = loaded.filter(isValid);
    apply();
  }

  /** @param {Record<string, unknown>} changes */
  function onChanged(changes) {
    if (storageKey(site) in changes) reload();
  }

  function stop() {
    stopped = true;
    chrome.storage.local.onChanged.removeListener(onChanged);
    rules = [];
    apply();
  }

  chrome.storage.local.onChanged.addListener(onChanged);
  await reload();
  return { apply, stop };
}

/**
 * Whether a change inside this node, such as a clock's tick, leaves all matches and all cards' ids as they are.
 * @param {Node} node
 * @param {import("../../shared/rules.js").Rule[]} rules
 */
function isBeyondRules(node, rules) {
  const element = node instanceof Element ? node : node.parentElement;
  if (!element || element.closest(`[${ITEM}]`) || element.querySelector(`[${AOI}]`)) return false;
  return rules.every(({ selector, fallback, label, price }) => {
    const css = fallback ? `${selector}, ${fallback}` : selector;
    if (/:has|:empty|[+~]/.test(css) || element.querySelector(css)) return false;
    if (!element.hasAttribute(AOI) && element.matches(css)) return false;
    // A caption holds no digit.
    if (label && (element.closest(css) || !/\d/.test(element.textContent))) return false;
    return !(price && element.closest(css));
  });
}

/**
 * Whether the element's `data-aoi` is ours, and not one that the site wrote before or since.
 * @param {Element} element
 * @param {string | undefined} written What we last wrote there; unknown for a clone.
 */
function isOurs(element, written) {
  return element.hasAttribute(WAS) && (written === undefined || element.getAttribute(AOI) === written);
}

/**
 * @param {Element} element
 * @param {string} aoi
 * @param {string | undefined} written
 */
function tag(element, aoi, written) {
  const current = element.getAttribute(AOI);
  if (current === aoi) return;
  if (!isOurs(element, written)) element.setAttribute(WAS, current === null ? "" : `=${current}`);
  element.setAttribute(AOI, aoi);
}

/**
 * @param {Element} element
 * @param {string | undefined} written
 */
function untag(element, written) {
  if (isOurs(element, written)) {
    const was = element.getAttribute(WAS);
    if (was) element.setAttribute(AOI, was.slice(1));
    else element.removeAttribute(AOI);
  }
  element.removeAttribute(WAS);
}
