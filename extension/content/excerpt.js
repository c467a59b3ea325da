// Takes what an area shows, as plain text and one picture, for the glance card and the shortlist.

import { pictureIn } from "./picture.js";
import { shadowRootOf } from "./roots.js";

/** @typedef {import("../shared/shortlist.js").Excerpt} Excerpt */

const MAX_CHARS = 600;
const MAX_NODES = 2000;
const MAX_ELEMENTS = 10;
const NO_CONTENT = new Set(["script", "style", "noscript", "svg", "button", "select", "textarea"]);
/** How much longer than an area's name its caption may be, as in "About this flat". */
const CAPTION_SLACK = 12;

const range = new Range();

/**
 * @param {string} aoi
 * @param {Element[]} elements All that have this name in one listing or card.
 * @returns {Excerpt | undefined} Undefined if they show nothing.
 */
export function excerptOf(aoi, elements) {
  const first = elements.slice(0, MAX_ELEMENTS);
  const outermost = first.filter((inner) => !first.some((e) => e !== inner && e.contains(inner)));
  // Sites repeat a price in a sticky bar.
  const texts = new Set(outermost.map((element) => textIn(element, aoi)).filter(Boolean));
  const whole = [...texts].join("\n");
  const text = whole.length > MAX_CHARS ? `${whole.slice(0, MAX_CHARS).toWellFormed()}…` : whole;
  const picture = outermost.values().map(pictureIn).find(Boolean);
  return text || picture ? { text, picture } : undefined;
}

/**
 * The text as it is laid out, with a line for each row or paragraph. `innerText` would tear a label from
 * its value, keep a former price, and make 599 of a 5 with raised cents.
 * @param {Element} element
 * @param {string} aoi
 */
export function textIn(element, aoi = "") {
  let text = "";
  /** @type {Word | undefined} */
  let last;
  let caption = "";
  for (const node of textNodes(element)) {
    if (node instanceof HTMLBRElement) {
      if (last) last.endsLine = true;
      continue;
    }
    const words = node.data.replace(/\s+/g, " ");
    const word = words.trim() ? measure(node, words) : undefined;
    if (!word) {
      if (last && words === " ") last.words += " ";
    } else if (!text && isCaption(word, aoi)) caption = words.trim();
    else {
      text += (last ? separator(last, word) : "") + words.trim();
      last = word;
    }
    if (text.length > MAX_CHARS) break;
  }
  return text || caption;
}

/**
 * @typedef {{words: string, parent: Element, start: DOMRect, end: DOMRect, endsLine?: boolean}} Word
 *   A text node that is shown.
 */

/**
 * @param {Element} element
 * @returns {Generator<Text | HTMLBRElement>}
 */
function* textNodes(element) {
  /** @type {Node[]} */
  const todo = [element];
  for (let count = 0; todo.length && count < MAX_NODES; count++) {
    const node = todo.pop();
    if (node instanceof Text || node instanceof HTMLBRElement) yield node;
    if (!(node instanceof Element) || (node !== element && NO_CONTENT.has(node.localName))) continue;
    const { display, opacity, textDecorationLine } = getComputedStyle(node);
    if (display === "none" || textDecorationLine.includes("line-through")) continue;
    // The area itself may be about to fade in.
    if (opacity === "0" && node !== element) continue;
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = assigned.length ? assigned : [...(shadowRootOf(node) ?? node).childNodes];
    todo.push(...children.slice(0, MAX_NODES).reverse());
  }
}

/**
 * @param {Text} node
 * @param {string} words
 * @returns {Word | undefined}
 */
function measure(node, words) {
  const parent = node.parentElement ?? /** @type {ShadowRoot} */ (node.parentNode).host;
  range.selectNodeContents(node);
  const rects = range.getClientRects();
  const { position, visibility } = getComputedStyle(parent);
  const isForScreenReaders = position === "absolute" && parent.clientWidth <= 1;
  if (!rects.length || visibility !== "visible" || isForScreenReaders) return undefined;
  return { words, parent, start: rects[0], end: rects[rects.length - 1] };
}

/**
 * Whether it is a heading that only names the area, which the card and the table do themselves.
 * @param {Word} word
 * @param {string} aoi
 */
function isCaption({ words, parent }, aoi) {
  const [heading, name] = [words, aoi].map((text) => text.toLowerCase().replace(/\P{L}+/gu, ""));
  const namesIt = name && heading.includes(name) && heading.length <= name.length + CAPTION_SLACK;
  return namesIt && !/\d/.test(words) && parent.closest("h2, h3, h4, h5, h6, dt, th, legend");
}

/**
 * @param {Word} last
 * @param {Word} next
 */
function separator(last, next) {
  const [a, b] = [last.end, next.start];
  const [lastRow, nextRow] = [last, next].map(({ parent }) => parent.closest("li, tr"));
  if (lastRow !== nextRow) return "\n";
  const isLevel = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.height, b.height) / 2;
  if (!isLevel) {
    const onlyWraps = !last.endsLine && blockOf(last.parent) === blockOf(next.parent);
    if (onlyWraps || last.parent.closest("dt")) return " ";
    return lastRow ? " · " : "\n";
  }
  const gap = Math.max(b.left - a.right, a.left - b.right);
  const isCents = /\d$/.test(last.words) && /^\d\d(?!\d)/.test(next.words) && b.height < 0.85 * a.height;
  if (isCents && gap < b.height / 2) return ".";
  return gap > 2 || last.words.endsWith(" ") || next.words.startsWith(" ") ? " " : "";
}

/**
 * @param {Element} element
 * @returns {Element}
 */
function blockOf(element) {
  const parent = element.parentElement;
  return parent && getComputedStyle(element).display === "inline" ? blockOf(parent) : element;
}
