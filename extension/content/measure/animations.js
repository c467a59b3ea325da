// Follows running animations, which show, hide and move things with no event and no change to the DOM.

import { roots } from "../roots.js";

const POLL_MS = 100;
const MAX_WATCHED = 100;
const STEP_PX = 8;
/** Nothing this small hides much, and most such animations are spinners. */
const ICON_PX = 60;
/** In a cross-fade, the look goes to the slide that is more than half there. */
const HALF_THERE = 0.5;

/** @type {WeakSet<Element>} Those that an animation makes wholly transparent at times, such as slides. */
const vanishing = new WeakSet();

/**
 * @param {Element} element
 * @param {string} opacity Its computed one.
 */
export const isTransparent = (element, opacity) =>
  opacity === "0" || (vanishing.has(element) && Number(opacity) < HALF_THERE);

/**
 * The elements with an animation under way or ahead. Transitions are short, so only their end is followed.
 * @returns {Map<Element, boolean>} Each with whether it vanishes at times.
 */
export function animatedElements() {
  /** @type {Map<Element, boolean>} */
  const found = new Map();
  for (const animation of [...roots].flatMap((root) => root.getAnimations())) {
    const { effect, playState } = animation;
    if (animation instanceof CSSTransition || playState !== "running") continue;
    if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) continue;
    // The root is transparent while the first paint is held back.
    if (effect.target === document.documentElement) continue;
    const vanishes = effect.getKeyframes().some(({ opacity }) => opacity === "0");
    found.set(effect.target, vanishes || Boolean(found.get(effect.target)));
  }
  return found;
}

export class AnimationWatch {
  /** @type {Map<Element, Pose>} As each was when it was last measured. */
  #poses = new Map();
  #timer = 0;
  #changed;

  /**
   * @param {() => void} changed
   * @param {AbortSignal} signal
   */
  constructor(changed, signal) {
    this.#changed = changed;
    signal.addEventListener("abort", () => clearInterval(this.#timer));
  }

  /** Call it as a scan begins. */
  restart() {
    const animated = animatedElements();
    for (const element of this.#poses.keys()) vanishing.delete(element);
    this.#poses.clear();
    for (const [element, vanishes] of animated) {
      if (this.#poses.size >= MAX_WATCHED) break;
      if (isIcon(element)) continue;
      if (vanishes) vanishing.add(element);
      this.#poses.set(element, poseOf(element));
    }
    clearInterval(this.#timer);
    if (this.#poses.size) this.#timer = window.setInterval(() => this.check(), POLL_MS);
  }

  check() {
    if (document.hidden) return;
    for (const [element, was] of this.#poses) {
      const { look, edges } = poseOf(element);
      const hasMoved = edges.some((edge, index) => Math.abs(edge - was.edges[index]) > STEP_PX);
      if (look !== was.look || hasMoved) return this.#changed();
    }
  }
}

/** @param {Element} element */
function isIcon(element) {
  const size = Math.max(element.clientWidth, element.clientHeight);
  return size <= ICON_PX && !element.matches("[data-aoi], :has([data-aoi])");
}

/**
 * @typedef {ReturnType<typeof poseOf>} Pose
 * @param {Element} element
 */
export function poseOf(element) {
  const { opacity, visibility, display, zIndex, position } = getComputedStyle(element);
  const { left, top, right, bottom } = element.getBoundingClientRect();
  // From its parent, so that scrolling is not taken for movement.
  const hasPlace = position !== "fixed" && display !== "none";
  const { x, y } = (hasPlace && element.parentElement?.getBoundingClientRect()) || { x: 0, y: 0 };
  return {
    look: `${isTransparent(element, opacity)} ${visibility} ${display} ${zIndex}`,
    edges: [left - x, top - y, right - x, bottom - y],
  };
}
