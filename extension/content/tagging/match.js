/** Which elements a rule stands for. */

import { priceIn, textOf } from "./price.js";

/** @typedef {import("../../shared/rules.js").Target} Target */

/**
 * Rules are matched again after every change to the page, and few changes touch a price.
 * @type {WeakMap<Element, { state: string, price: Element | undefined }>}
 */
const prices = new WeakMap();

/**
 * @param {Target} target Its selectors must be valid.
 * @param {Iterable<ParentNode>} roots The document and its shadow roots.
 * @returns {Element[]}
 */
export function matches({ selector, fallback, label, price }, roots) {
  let found = selectAll(selector, roots);
  if (!found.length && fallback) found = selectAll(fallback, roots);
  if (label) found = found.filter((element) => labelOf(element) === label);
  return price ? found.flatMap((block) => rememberedPrice(block, price) ?? []) : found;
}

/**
 * @param {string} selector
 * @param {Iterable<ParentNode>} roots
 */
export function selectAll(selector, roots) {
  const found = [];
  for (const root of roots) {
    const list = root.querySelectorAll(selector);
    // Several times quicker than the list's iterator.
    for (let index = 0; index < list.length; index++) found.push(list[index]);
  }
  return found;
}

/**
 * @param {Element} block
 * @param {string} usual
 */
function rememberedPrice(block, usual) {
  // Style sheets that strike a price out may arrive after the price.
  const state = document.readyState + usual + block.innerHTML;
  const known = prices.get(block);
  if (known?.state === state && (!known.price || block.contains(known.price))) return known.price;
  const price = priceIn(block, usual);
  prices.set(block, { state, price });
  return price;
}

const LABELS = "dt, th, td:first-child, label, legend, summary, h2, h3, h4, h5, h6, [class*=label i]";

/**
 * The caption of a fact or section: "Deposit" for the cell beside it, and for the row that starts with it.
 * @param {Element} element
 */
export function labelOf(element) {
  const parent = element.parentElement;
  const nearby = [element.firstElementChild, element.previousElementSibling];
  if (parent?.childElementCount === 1) nearby.push(parent.previousElementSibling);
  for (const candidate of nearby) {
    // Reading the text of every large block would be slow, and a caption is small.
    if (!candidate || candidate.childElementCount > 2 || candidate.firstElementChild?.childElementCount)
      continue;
    const text = textOf(candidate);
    if (/^\D{2,40}$/.test(text) && (text.endsWith(":") || candidate.matches(LABELS))) return text;
  }
  return undefined;
}
