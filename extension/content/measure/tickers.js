// Tells a ticking attribute, as of a progress bar or a blinking clock, from one that calls for a new scan.
// A style sheet can make any attribute move anything, so an element's first change always brings a scan.
// If that finds as many boxes as before, further changes are checked in the element's neighbourhood only.

import { shadowRootOf } from "../roots.js";
import { poseOf } from "./animations.js";
import { JITTER_PX, LINE_PX, SHEETS } from "./ticks.js";

/** @typedef {import("./animations.js").Pose} Pose */

const MAX_TICKERS = 20;
const MAX_PARTS = 30;
/** Anything higher may be a veil, which needs only a colour to hide something. */
const MAX_HEIGHT_PX = 120;
const NO_TICKER = `[data-aoi], [data-aoi-item], iframe, slot, ${SHEETS}`;

export class Tickers {
  /** @type {Map<Element, Map<Element, Pose>>} Each with its parts and its neighbours as the last scan began. */
  #known = new Map();
  /** @type {Set<Element>} */
  #trusted = new Set();
  /** @type {Set<Element>} Since the last check or scan. */
  #changed = new Set();

  /**
   * @param {EventTarget | null} element One whose attribute has changed, or whose transition has ended.
   * @returns {boolean} False if it needs a scan.
   */
  note(element) {
    if (!(element instanceof Element) || this.#changed.size >= MAX_TICKERS || !couldTick(element))
      return false;
    this.#changed.add(element);
    return this.#trusted.has(element);
  }

  /** Whether the last scan still holds after the changes noted. */
  leaveAsMeasured() {
    const holds = this.#changed.values().every((ticker) => {
      const poses = this.#known.get(ticker);
      return poses?.entries().every(([part, was]) => !part.isConnected || isHarmless(ticker, part, was));
    });
    if (holds) this.#changed.clear();
    return holds;
  }

  /**
   * Call it as a scan begins.
   * @returns {(isAsBefore: boolean) => void} Is to be told whether the scan found as many boxes as the last one.
   */
  restart() {
    const all = [...this.#changed.union(this.#trusted)]
      .filter((each) => each.isConnected)
      .slice(0, MAX_TICKERS);
    this.#known = new Map(all.map((ticker) => [ticker, posesAround(ticker)]));
    const changed = this.#changed;
    this.#changed = new Set();
    return (isAsBefore) => {
      this.#trusted = new Set(all.filter((ticker) => isAsBefore || !changed.has(ticker)));
    };
  }
}

/** @param {Element} element */
function couldTick(element) {
  const inside = element.getElementsByTagName("*");
  if (inside[MAX_PARTS]) return false;
  return ![element, ...inside].some((part) => part.matches(NO_TICKER) || shadowRootOf(part));
}

/** @param {Element} ticker */
function posesAround(ticker) {
  const neighbours = [ticker.parentElement, ticker.previousElementSibling, ticker.nextElementSibling];
  const parts = [ticker, ...ticker.querySelectorAll("*"), ...neighbours].filter((part) => part !== null);
  return new Map(parts.map((part) => [part, poseOf(part)]));
}

/**
 * @param {Element} ticker
 * @param {Element} part Of it, or a neighbour.
 * @param {Pose} was
 */
function isHarmless(ticker, part, was) {
  const { look, edges } = poseOf(part);
  const [left, top, right, bottom] = edges.map((edge, index) => Math.abs(edge - was.edges[index]));
  if (Math.max(top, bottom) >= 0.5) return false;
  const isStill = look === was.look && Math.max(left, right) <= JITTER_PX;
  if (!ticker.contains(part)) return isStill;
  const height = edges[3] - edges[1];
  // A bar may grow and a colon may blink, but an area's words must stay where the reader was told they are.
  const isThin = height <= LINE_PX && !(part.textContent.trim().length > 1 && part.closest("[data-aoi]"));
  return isThin || (isStill && height <= MAX_HEIGHT_PX);
}
