// Walks the rendered tree, and lists every element's box in the order in which CSS paints them.

import { ownHosts, shadowRootOf } from "../roots.js";
import { hasBackground, holdsFixed, transformOf } from "./css.js";
import { Layer } from "./layers.js";
import { EVERYWHERE, intersection, isEmpty } from "./rect.js";

/**
 * @typedef {import("./rect.js").Rect} Rect
 * @typedef {import("../tags.js").Tag} Tag
 * @typedef {{layer: Layer, clip: Rect}} Space
 *
 * @typedef {object} Box
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {Tag | null} owner The innermost AOI that it is part of.
 * @property {Layer} layer
 * @property {Rect} rect Clipped, in its layer.
 * @property {Rect} whole
 * @property {DOMMatrix | null} transform
 * @property {boolean} solid Whether it counts even if it paints nothing.
 *
 * @typedef {{node: Text, style: CSSStyleDeclaration, owner: Tag, space: Space}} TextRun
 * @typedef {{z: number, phases: Box[][], groups: Group[]}} Group Painted as one: blocks, floats, inlines.
 *
 * @typedef {object} Context What an element inherits.
 * @property {Tag | null} owner
 * @property {Group} group
 * @property {Group} stack The nearest real stacking context.
 * @property {number} phase
 * @property {Space} flow
 * @property {Space} absolute
 * @property {Space} fixed
 * @property {DOMMatrix | null} transform
 * @property {boolean} laysOutItems
 */

const MAX_LAYERS = 2000;
const TOP_LAYER = ":modal, :popover-open";

/** @param {number} z @returns {Group} */
const newGroup = (z) => ({ z, phases: [[], [], []], groups: [] });

export class Walk {
  /** @type {Layer[]} Parents first. */
  layers;
  /** @type {TextRun[]} */
  texts = [];
  #root = newGroup(0);
  #outermost;
  /** @type {[Node, Context, CSSStyleDeclaration | null][]} */
  #todo;
  #tags;

  /** @param {import("../tags.js").Tags} tags */
  constructor(tags) {
    this.#tags = tags;
    const html = document.documentElement;
    const viewport = new Layer("viewport", html, null, null);
    const flow = { layer: new Layer("page", html, viewport, null).measure(), clip: EVERYWHERE };
    this.layers = [flow.layer];
    const fixed = { layer: viewport, clip: EVERYWHERE };
    const root = this.#root;
    /** @type {Context} */
    const context = {
      owner: null,
      group: root,
      stack: root,
      phase: 0,
      flow,
      absolute: flow,
      fixed,
      transform: null,
      laysOutItems: false,
    };
    this.#outermost = context;
    this.#todo = [[html, context, null]];
  }

  /** Yields after each element, so that the caller can spread the work over frames. */
  *run() {
    for (let next = this.#todo.pop(); next; next = this.#todo.pop()) {
      const [node, context, parentStyle] = next;
      if (node instanceof Element) {
        this.#visit(node, context);
        yield;
      } else if (node instanceof Text && context.owner && parentStyle?.visibility === "visible") {
        this.texts.push({ node, style: parentStyle, owner: context.owner, space: context.flow });
      }
    }
  }

  /**
   * Back to front.
   * @param {Group} group
   * @param {Box[]} boxes
   */
  boxes(group = this.#root, boxes = []) {
    const groups = group.groups.toSorted((a, b) => a.z - b.z);
    const [blocks, floats, inlines] = group.phases;
    const own = group === this.#root ? 2 : 1;
    boxes.push(...blocks.slice(0, own));
    for (const inner of groups) if (inner.z < 0) this.boxes(inner, boxes);
    for (const phase of [blocks.slice(own), floats, inlines]) for (const box of phase) boxes.push(box);
    for (const inner of groups) if (inner.z >= 0) this.boxes(inner, boxes);
    return boxes;
  }

  /**
   * @param {Element} element
   * @param {Context} outer
   */
  #visit(element, outer) {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" || ownHosts.has(element)) return;
    const tag = this.#tags.all.get(element);
    const context = { ...outer, owner: tag ?? outer.owner };
    if (display !== "contents") {
      // The root is transparent while the first paint is held back.
      const opacity = element === document.documentElement ? "1" : style.opacity;
      if (opacity === "0" || !element.checkVisibility({ contentVisibilityAuto: true })) return;
      this.#place(element, style, context, opacity !== "1");
      context.laysOutItems = /flex|grid/.test(display);
    }
    if (element.localName === "svg" && !element.querySelector("[data-aoi]")) return;
    const root = shadowRootOf(element);
    if (root) this.#tags.addRoot(root);
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    for (const node of assigned.reverse()) this.#todo.push([node, context, style]);
    for (let node = assigned.length ? null : (root ?? element).lastChild; node; node = node.previousSibling) {
      if (context.owner || node.nodeType === Node.ELEMENT_NODE) this.#todo.push([node, context, style]);
    }
  }

  /**
   * Lists the element's boxes, and turns `context` into what its children inherit.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   * @param {boolean} translucent
   */
  #place(element, style, context, translucent) {
    const { position, display } = style;
    const floating = position === "fixed" || position === "absolute";
    const onTop = floating && element.matches(TOP_LAYER);
    if (onTop) Object.assign(context, this.#outermost, { owner: context.owner });
    const holds = holdsFixed(style);
    if (holds) context.transform = transformOf(context.transform, style);

    let space = floating ? context[position] : context.flow;
    if (position === "sticky") space = this.#newLayer("sticky", element, space, space.clip, 1);

    const z = position !== "static" || context.laysOutItems ? Number.parseInt(style.zIndex, 10) : Number.NaN;
    const stacks =
      holds || translucent || !Number.isNaN(z) || /fixed|sticky/.test(position) || style.isolation !== "auto";
    if (onTop) this.#addBackdrop(element, style);
    if (stacks || onTop || position !== "static") {
      context.group = newGroup(onTop ? Number.MAX_SAFE_INTEGER : z || 0);
      context.stack.groups.push(context.group);
      if (stacks || onTop) context.stack = context.group;
      context.phase = 0;
    } else if (context.laysOutItems || display.startsWith("inline")) context.phase = 2;
    else if (style.float !== "none") context.phase = Math.max(context.phase, 1);

    const bounds = element.getBoundingClientRect();
    if (style.visibility === "visible") {
      const { owner, transform } = context;
      const { layer } = space;
      const solid = this.#tags.all.has(element) || (Boolean(owner) && !floating);
      for (const client of display === "inline" ? element.getClientRects() : [bounds]) {
        const whole = layer.fromClient(client);
        const rect = intersection(whole, space.clip);
        if (isEmpty(rect)) continue;
        context.group.phases[context.phase].push({
          element,
          style,
          owner,
          layer,
          rect,
          whole,
          transform,
          solid,
        });
      }
    }

    context.flow = this.#inside(element, style, space, bounds);
    if (holds || position !== "static") context.absolute = context.flow;
    if (holds) context.fixed = context.flow;
  }

  /**
   * The space of the element's content, which it may clip and scroll.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Space} space
   * @param {DOMRect} bounds
   * @returns {Space}
   */
  #inside(element, style, space, bounds) {
    const contained = /paint|strict|content/.test(style.contain);
    if ((style.overflow === "visible" && !contained) || /^(inline|table-row.*)$/.test(style.display))
      return space;
    const html = document.documentElement;
    // The viewport takes over the overflow of the root, or else of the body.
    if (element === html || (element === document.body && getComputedStyle(html).overflow === "visible"))
      return space;
    const scale =
      (element instanceof HTMLElement && element.offsetWidth && bounds.width / element.offsetWidth) || 1;
    const left = bounds.left + element.clientLeft * scale;
    const top = bounds.top + element.clientTop * scale;
    const right = left + element.clientWidth * scale;
    const padding = space.layer.fromClient({ left, top, right, bottom: top + element.clientHeight * scale });
    if (!contained && style.overflowX === "visible")
      Object.assign(padding, { left: -Infinity, right: Infinity });
    if (!contained && style.overflowY === "visible")
      Object.assign(padding, { top: -Infinity, bottom: Infinity });
    const clip = intersection(space.clip, padding);
    const overflows = () =>
      element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    if (!/auto|scroll/.test(style.overflow) || !overflows()) return { layer: space.layer, clip };
    return this.#newLayer("scroller", element, space, clip, scale);
  }

  /**
   * @param {"scroller" | "sticky"} kind
   * @param {Element} element
   * @param {Space} space
   * @param {Rect} clip
   * @param {number} scale
   * @returns {Space}
   */
  #newLayer(kind, element, space, clip, scale) {
    if (this.layers.length >= MAX_LAYERS || isEmpty(clip)) return { layer: space.layer, clip };
    const layer = new Layer(kind, element, space.layer, clip === EVERYWHERE ? null : clip);
    layer.scale = scale;
    this.layers.push(layer.measure());
    return { layer, clip: EVERYWHERE };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  #addBackdrop(element, style) {
    if (!element.matches(":modal") && !hasBackground(getComputedStyle(element, "::backdrop"))) return;
    const group = newGroup(Number.MAX_SAFE_INTEGER);
    const { layer, clip: rect } = this.#outermost.fixed;
    group.phases[0].push({
      element,
      style,
      owner: null,
      layer,
      rect,
      whole: rect,
      transform: null,
      solid: true,
    });
    this.#root.groups.push(group);
  }
}
