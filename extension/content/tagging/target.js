/** From one element that a person points at to a rule for it and its counterparts. */

import { cardsAround, lineage } from "./cards.js";
import { RISK, signatureOf } from "./features.js";
import { labelOf } from "./match.js";
import { amountsIn, priceIn, textOf } from "./price.js";
import { selectorFor } from "./selector.js";

/** @typedef {import("../../shared/rules.js").Target} Target */

const MAX_BLOCK_LETTERS = 50;
const MAX_BLOCK_LEVELS = 5;

/**
 * The amount that the element is a part of, or merely wraps.
 * @param {Element} element
 */
export function amountAt(element) {
  const scope = lineage(element)
    .slice(0, 3)
    .findLast((e) => e.getElementsByTagName("*").length < 30);
  return (scope ? amountsIn(scope) : []).find(
    (amount) => amount.contains(element) || (element.contains(amount) && textOf(amount) === textOf(element)),
  );
}

/**
 * @param {Element} element
 * @param {Element[]} [cards] The cards on which the rule should hold; none for this element alone.
 * @returns {Target}
 */
export function targetFor(element, cards = cardsAround(element)) {
  const plain = describe(element, cards);
  if (plain.target.label || amountAt(element) !== element) return plain.target;
  // A reduced price is often another element than a full one, so the rule names the block around both.
  const blocks = priceBlocks(element, cards).map((block) => describe(block, cards));
  const safest = Math.min(...blocks.map(({ risk }) => risk));
  const block = blocks.findLast(({ risk }) => risk <= Math.min(safest + 1, plain.risk + RISK.tag));
  if (!block) return plain.target;
  const own = plain.risk <= RISK.stem && { fallback: plain.target.fallback ?? plain.target.selector };
  return { ...block.target, ...own, price: signatureOf(element) };
}

/**
 * The ancestors that are about this price and little else, innermost first.
 * @param {Element} price
 * @param {Element[]} cards
 */
function priceBlocks(price, cards) {
  const blocks = [];
  for (const block of lineage(price).slice(1, 1 + MAX_BLOCK_LEVELS)) {
    const isMore =
      block.matches("body, dl, h1") ||
      cards.includes(block) ||
      textOf(block).replace(/\P{L}/gu, "").length > MAX_BLOCK_LETTERS ||
      [...block.querySelectorAll("h1, h2, h3, h4, address, dt")].some((name) => !amountsIn(name).length);
    if (isMore || priceIn(block) !== price) break;
    blocks.push(block);
  }
  return blocks;
}

/**
 * @param {Element} element
 * @param {Element[]} cards
 * @returns {{ target: Target, risk: number }}
 */
function describe(element, cards) {
  let path = selectorFor(element, cards);
  let label = / \+ |:nth-/.test(path.css) ? lastingLabel(element, cards) : undefined;
  if (label) {
    // Listings leave out facts and sections, which moves the rest; their captions stay.
    const labelled = selectorFor(element, cards, { label });
    if (labelled.risk < path.risk) path = labelled;
    else label = undefined;
  }
  /** @type {Target} */
  const target = { selector: path.css };
  if (path.generated) target.fallback = selectorFor(element, cards, { label, generated: false }).css;
  else if (path.unanchored) target.fallback = path.unanchored;
  if (label) target.label = label;
  return { target, risk: path.risk };
}

/**
 * The element's label, unless that is the name of a listing.
 * @param {Element} element
 * @param {Element[]} cards
 */
function lastingLabel(element, cards) {
  const label = labelOf(element);
  if (!label || document.title.includes(label)) return undefined;
  const sharing = cards.filter((card) => textOf(card).includes(label));
  return sharing.length > cards.length / 2 || !cards.length ? label : undefined;
}
