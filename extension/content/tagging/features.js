/** The ways in which a selector can name one element, each with its risk of failing on the site's other pages. */

import { textOf } from "./price.js";

/** @typedef {{ css: string, risk: number, generated?: boolean }} Feature */

export const RISK = {
  hook: 1,
  id: 1.5,
  name: 2,
  stem: 2.5,
  tag: 3.5,
  generated: 4,
  utility: 4.5,
  position: 6,
  state: 9,
};

/** Attributes that sites add for their own tests and for search engines. */
const HOOK =
  /^(itemprop|data-(.*-)?(test|testid|qa|cy|e2e|auto|automation|selenium|locator|hook|component|section|widget|field)(-?(id|name|type))?)$/;
const STATE =
  /--|(^|[-_])(is|has|no|not|with|active|clone|cloned|selected|current|open|closed|expanded|collapsed|hover|focus|focused|hidden|visible|show|loaded|loading|lazy|lazyloaded|initialized|first|last|odd|even|new|sale|onsale|special|reduced|discount|discounted|featured|(in|of|low)-stock|instock|outofstock|available|sold|disabled)($|[-_])/i;
const UTILITY =
  /[:[/!]|\d|^(.{1,2}|row|clearfix|left|right|center|bold|small|large|block|inline|relative|absolute|container|wrapper|inner|group|truncate|flex|grid)$|^(.|[mp][trblxy]|col|text|font|bg|flex|grid|align|justify|items|float|pull|border|rounded|overflow|max|min|ng)-/;
const SUBJECT = /price|product|listing|title|name|descr|detail|gallery|image|photo|card|result|offer|job/i;
const TELLING_TAGS = /^(h1|main|article|address|time|[a-z]+(-[a-z]+)+)$/;

/**
 * Whether part of a name looks like a hash or a product's number.
 * @param {string} part
 */
function isRandom(part) {
  if (/\d{3}|\d[a-z]+\d|[a-z]\d+[a-z]|^\d+[a-z]{3}/i.test(part) && !/^h\d[A-Z]/.test(part)) return true;
  const words = part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  if (words.some((word) => word.length > 4 && !/[aeiouy]/i.test(word))) return true;
  return part.length < 9 && words.length > 1 && words.some((word) => word.length < 3);
}

/**
 * @param {string} name A class, an id or an attribute's value.
 * @returns {string} What precedes its first generated part: all of it, if a person wrote it.
 */
export function stemOf(name) {
  if (/^(?=.*[A-Z])(?=.*[a-z])(?!.*[a-z]{4}).{5,7}$/.test(name)) return "";
  const marked = name.search(/^(css|jsx|jss|svelte|emotion|astro)-?\w|(^|-)sc-|^:|^_|^«/);
  const random = [...name.matchAll(/[^-_\s]+/g)].find(([part]) => isRandom(part))?.index;
  return name.slice(0, Math.min(marked < 0 ? name.length : marked, random ?? name.length));
}

/**
 * Whether a name repeats a word of this listing's own title, as `category-sofas` does.
 * @param {string} name
 */
function isAboutThisListing(name) {
  const heading = document.querySelector("h1");
  const title = new Set(heading && textOf(heading).toLowerCase().split(/\W+/));
  return name.split(/[-_\s]/).some((word) => word.length > 3 && title.has(word) && !SUBJECT.test(word));
}

/**
 * @param {string} name
 * @param {number} risk What a name of its kind starts with.
 */
function riskOfName(name, risk) {
  if (STATE.test(name.replace(/([a-z])([A-Z])/g, "$1-$2"))) return RISK.state;
  if (isAboutThisListing(name)) return RISK.position;
  if (UTILITY.test(name)) return risk + RISK.utility - RISK.name;
  return SUBJECT.test(name) ? risk - 0.3 : risk;
}

/** @param {string} text */
const quoted = (text) => `"${text.replace(/["\\\p{Cc}]/gu, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"`;

/**
 * @param {Element} element
 * @returns {Generator<Feature>}
 */
function* namedFeatures(element) {
  const attributes = [...element.attributes].filter(({ name }) => name === "id" || HOOK.test(name));
  const classes = [...element.classList].map((value) => ({ name: "class", value }));
  for (const { name, value } of [...attributes, ...classes]) {
    if (!value || value.length > 100) continue;
    const stem = stemOf(value);
    if (stem === value) {
      if (name === "class") yield { css: `.${CSS.escape(value)}`, risk: riskOfName(value, RISK.name) };
      else if (name === "id") yield { css: `#${CSS.escape(value)}`, risk: riskOfName(value, RISK.id) };
      else yield { css: `[${CSS.escape(name)}=${quoted(value)}]`, risk: riskOfName(value, RISK.hook) };
      continue;
    }
    if (stem.length > 5) {
      const css = `[${CSS.escape(name)}${name === "class" ? "*" : "^"}=${quoted(stem)}]`;
      yield { css, risk: riskOfName(stem, RISK.stem) };
    }
    // A hashed class lasts until the site is built again. A number belongs to one listing.
    if (name === "class" && !/[-_]\d{3,}$/.test(value)) {
      yield { css: `.${CSS.escape(value)}`, risk: RISK.generated, generated: true };
    }
  }
}

/**
 * What the element says of itself, safest first.
 * @param {Element} element
 * @returns {Feature[]}
 */
export function ownFeatures(element) {
  const tag = CSS.escape(element.localName);
  const features = [...namedFeatures(element)];
  const generated = /-.*\d/.test(tag);
  const risk = TELLING_TAGS.test(tag) ? RISK.name - 0.4 : RISK.tag;
  features.push({ css: tag, risk: generated ? RISK.generated : risk, generated });
  if (element.querySelector(":scope > h1")) {
    features.push({ css: `${generated ? "" : tag}:has(> h1)`, risk: RISK.tag - 0.1 });
  }
  return features.sort((a, b) => a.risk - b.risk).slice(0, 8);
}

/** @param {Element} element */
export function positionOf(element) {
  let position = 1;
  for (let e = element.previousElementSibling; e; e = e.previousElementSibling) {
    if (e.localName === element.localName) position++;
  }
  return `${CSS.escape(element.localName)}:nth-of-type(${position})`;
}

/**
 * Its own features, and its place among its siblings.
 * @param {Element} element
 * @returns {Feature[]}
 */
export function features(element) {
  const own = ownFeatures(element);
  const all = [...own, { css: positionOf(element), risk: RISK.position }];
  const [first, second] = own.filter(({ css }) => /^[.[]/.test(css));
  if (first) {
    const generated = first.generated;
    all.push({ css: CSS.escape(element.localName) + first.css, risk: first.risk + 0.5, generated });
    all.push({ css: positionOf(element) + first.css, risk: RISK.position + first.risk / 4, generated });
  }
  if (second) {
    const generated = first.generated || second.generated;
    all.push({ css: first.css + second.css, risk: second.risk + 1, generated });
  }
  const before = element.previousElementSibling && ownFeatures(element.previousElementSibling)[0];
  if (before && before.risk <= RISK.stem) {
    all.push({ css: `${before.css} + ${CSS.escape(element.localName)}`, risk: before.risk + RISK.tag });
  }
  return all;
}

/**
 * The tag with every class: as narrow as can be, for where a miss costs nothing.
 * @param {Element} element
 */
export function signatureOf(element) {
  const classes = [...element.classList].filter((name) => name.length <= 100).slice(0, 10);
  return [element.localName, ...classes].map((name) => CSS.escape(name)).join(".");
}
