/** Searches for the selector that is likeliest to find the same thing on the site's other pages. */

import { areAlike, lineage } from "./cards.js";
import { features, ownFeatures, positionOf, RISK } from "./features.js";
import { labelOf } from "./match.js";

/**
 * @typedef {import("./features.js").Feature & { level: number }} Path A selector up to an ancestor's level.
 * @typedef {{ label?: string, generated?: boolean }} Options Keep only matches with this label; allow hashes.
 */

const BEAM = 5;
const MAX_STEPS = 4;
const MAX_LEVELS = 25;
/** The risk of a selector that misses every other card. */
const MISSED_CARDS = 30;

/**
 * @param {Element} element
 * @param {Element[]} cards The selector should match once in each. With none, it matches `element` alone.
 * @param {Options} options
 * @returns {Path & { unanchored?: string }}
 */
export function selectorFor(element, cards, { label, generated = true } = {}) {
  const line = lineage(element);
  const home = line.findIndex((e) => (cards.length ? cards.includes(e) : e.querySelector("h1")));
  const steps = line
    .slice(0, MAX_LEVELS)
    .map((e) => (e.matches("html, body") ? [{ css: e.localName, risk: RISK.tag }] : features(e)))
    .map((all) => all.filter((feature) => generated || !feature.generated))
    // What lies beyond the listing's own block also holds the listings that a page recommends.
    .map((all, level) =>
      all.map((f) => (home >= 0 && level > home ? { ...f, risk: f.risk + RISK.hook } : f)),
    );
  const judge = judgeFor(element, cards, label);

  let best = { ...chainOf(line, line.length - 1, positionOf), risk: Number.POSITIVE_INFINITY };
  /** @type {(paths: Path[]) => Path[]} Notes the best, and returns those most worth making longer. */
  const tryAll = (paths) => {
    /** @type {Map<string, { path: Path, promise: number }>} */
    const open = new Map();
    for (const path of paths.sort((a, b) => a.risk - b.risk)) {
      if (path.risk >= best.risk) break;
      const { strays, missed } = judge(path.css);
      const risk = path.risk + MISSED_CARDS * missed;
      // Paths that do equally well at one level would fill the beam with one idea.
      const outcome = `${path.level} ${strays} ${missed}`;
      if (!strays && risk < best.risk) best = { ...path, risk };
      else if (strays && !open.has(outcome))
        open.set(outcome, { path, promise: risk + 2 * Math.log2(strays) });
    }
    return [...open.values()].sort((a, b) => a.promise - b.promise).map(({ path }) => path);
  };

  let paths = steps[0].map((feature) => ({ ...feature, level: 0 }));
  for (let length = 1; length <= MAX_STEPS; length++) {
    paths = tryAll(paths)
      .slice(0, BEAM)
      .flatMap((path) => longerPaths(path, steps));
  }
  tryAll(steps.flatMap((all, level) => (level ? all.map((top) => structuralPath(line, level, top)) : [])));
  const css = anchored(best, line, home, cards);
  const canStandAlone = css !== best.css && best.risk <= RISK.stem && line[0].getRootNode() === document;
  return { ...best, css, unanchored: canStandAlone ? best.css : undefined };
}

/**
 * @param {Element} element
 * @param {Element[]} cards
 * @param {string | undefined} label
 * @returns {(css: string) => { strays: number, missed: number }} Wrong matches, and the share of cards missed.
 */
function judgeFor(element, cards, label) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  /** @type {Map<Element, Element | null>} The card of each likely counterpart; null for a doubtful one. */
  const counterparts = new Map();
  for (const card of cards.filter((card) => !card.contains(element))) {
    for (const e of [card, ...card.querySelectorAll(CSS.escape(element.localName))]) {
      if (areAlike(e, element))
        counterparts.set(e, !e.classList.length === !element.classList.length ? card : null);
    }
  }
  const reachable = new Set([...counterparts.values()].filter(Boolean)).size;
  const inCard = lineage(element).slice(0, lineage(element).findIndex((e) => cards.includes(e)) + 1);
  /** @type {(match: Element) => boolean} Featured results, say, are the same cards in a list of their own. */
  const isInOtherList = (match) => {
    if (inCard.length < 3 || !inCard.at(-1)?.textContent?.trim() || inCard.at(-1)?.contains(match))
      return false;
    const line = lineage(match);
    return inCard.every((e, level) => line[level] && areAlike(e, line[level]));
  };
  return (css) => {
    const reached = new Set();
    let strays = 0;
    for (const match of root.querySelectorAll(css)) {
      if (match === element || (label && labelOf(match) !== label)) continue;
      const card = counterparts.get(match);
      if (card) reached.add(card);
      else if (card === undefined && !isInOtherList(match)) strays++;
    }
    return { strays, missed: reachable && 1 - reached.size / reachable };
  };
}

/**
 * @param {Path} path
 * @param {import("./features.js").Feature[][]} steps The features at each level.
 * @returns {Path[]}
 */
function longerPaths(path, steps) {
  return steps.slice(path.level + 1).flatMap((all, gap) =>
    all
      // A position says little without the parent that it counts in.
      .filter(({ risk }) => gap === 0 || risk < RISK.position)
      .map((feature) => ({
        css: `${feature.css}${gap ? " " : " > "}${path.css}`,
        risk: path.risk + feature.risk + gap / 20,
        generated: path.generated || feature.generated,
        level: path.level + 1 + gap,
      })),
  );
}

/**
 * @param {Element[]} line
 * @param {number} level
 * @param {(element: Element) => string} stepOf
 */
function chainOf(line, level, stepOf) {
  return {
    css: line
      .slice(0, level + 1)
      .map(stepOf)
      .reverse()
      .join(" > "),
    level,
  };
}

/**
 * For markup without useful names: from an ancestor down, child by child.
 * @param {Element[]} line
 * @param {number} level The ancestor's.
 * @param {import("./features.js").Feature} top What names the ancestor.
 * @returns {Path}
 */
function structuralPath(line, level, top) {
  const { css } = chainOf(line, level - 1, (e) =>
    e.matches(":only-of-type") ? CSS.escape(e.localName) : positionOf(e),
  );
  const positions = css.split(":nth").length - 1;
  return { ...top, css: `${top.css} > ${css}`, risk: top.risk + 2 * level + RISK.tag * positions, level };
}

/**
 * What is unique here may not be on a page that also recommends other listings, so a selector is tied to
 * its surroundings even where this page doesn't need it: the card, the title's block or the shadow host.
 * @param {Path} path
 * @param {Element[]} line
 * @param {number} home The level of the card or of the title's block; -1 if there is none.
 * @param {Element[]} cards
 * @returns {string}
 */
function anchored(path, line, home, cards) {
  const root = line[0].getRootNode();
  if (root instanceof ShadowRoot) {
    const host = root.host.localName.includes("-") ? CSS.escape(root.host.localName) : null;
    return `:host(${host ?? ownFeatures(root.host)[0].css}) ${path.css}`;
  }
  if (/^(#|h1$)/.test(path.css) || (cards.length && path.risk <= RISK.hook)) return path.css;
  if (home > 0 && path.level >= home) return path.css;
  const from = line[home]?.matches(":not(body)") ? Math.max(home, path.level + 1) : path.level + 1;
  const anchor = line
    .slice(from, from + 4)
    .filter((e) => !e.matches("html, body"))
    .map((e, gap) => {
      const usable = ownFeatures(e).filter(({ css }) =>
        cards.every((c) => !cards.includes(e) || c.matches(css)),
      );
      return { feature: usable[0], gap };
    })
    .filter(({ feature }) => feature?.risk < RISK.tag && !feature.generated)
    .sort((a, b) => a.feature.risk + a.gap - (b.feature.risk + b.gap))[0];
  if (!anchor) return path.css;
  const css = `${anchor.feature.css} ${path.css}`;
  const count = (/** @type {string} */ selector) => document.querySelectorAll(selector).length;
  // Rows of a grid differ, and the anchor must not lose any.
  return cards.length && count(css) < count(path.css) ? path.css : css;
}
