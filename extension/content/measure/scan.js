// One measurement of the whole frame, as the protocol's layout.

import { MAX_CONTENT, measureContent } from "./content.js";
import { scaleOf } from "./css.js";
import { inPaintOrder } from "./order.js";
import { prune } from "./prune.js";
import { round, toBox } from "./rect.js";
import { describeLines, measureText } from "./text.js";
import { Walk } from "./walk.js";

/**
 * @typedef {object} Measurement
 * @property {import("./layers.js").Layer[]} layers
 * @property {import("./prune.js").KeptBox[]} boxes
 * @property {import("./text.js").Block[]} blocks
 * @property {Walk["extents"]} extents
 * @property {number[][]} content The layout's field of that name, kept apart for `isAlike`.
 * @property {{elements: unknown[], boxes: unknown[], frames: unknown[], item_boxes: unknown[], [more: string]: unknown}} layout
 *
 * @typedef {object} Cover The glance card, in the viewport.
 * @property {number[]} box
 * @property {[number, string, number[]][]} excerpts As in the protocol.
 */

const MAX_FRAMES = 64;
const MAX_CARD_BOXES = 20_000;

/**
 * Yields often. The caller answers whether there was a pause, in which the page may have scrolled.
 * @param {import("../tags.js").Tags} tags
 * @param {WeakMap<object, number>} frameTokens By the window of each child frame that has AOIs.
 * @returns {Generator<void, Measurement, boolean>}
 */
export function* scan(tags, frameTokens) {
  const walk = new Walk(tags);
  /**
   * @template T
   * @param {Generator<void, T>} job
   * @returns {Generator<void, T, boolean>}
   */
  function* steps(job) {
    let step = job.next();
    for (; !step.done; step = job.next()) {
      if (yield) for (const layer of walk.spaces.layers) layer.measure();
    }
    return step.value;
  }
  /** @param {Element} element */
  const tokenOf = (element) =>
    element instanceof HTMLIFrameElement && element.contentWindow
      ? frameTokens.get(element.contentWindow)
      : undefined;

  yield* steps(walk.run());
  const boxes = yield* steps(
    prune(inPaintOrder(walk.root), (element) => tags.all.has(element) || Boolean(tokenOf(element))),
  );
  const blocks = yield* steps(measureText(walk.texts));

  /** @type {Map<import("../tags.js").Tag | null, number>} Hidden elements are left out. */
  const index = new Map();
  for (const { owner } of [...boxes, ...blocks]) if (owner && !index.has(owner)) index.set(owner, index.size);
  const used = new Set([walk.spaces.page.layer]);
  const cardBoxes = walk.cardBoxes.slice(0, MAX_CARD_BOXES);
  for (const box of [...boxes, ...blocks, ...cardBoxes]) {
    for (let layer = box.layer; layer.parent && !used.has(layer); layer = layer.parent) used.add(layer);
  }
  const layers = walk.spaces.layers.filter((layer) => used.has(layer));
  const content = yield* steps(measureContent(inPaintOrder(walk.root), boxes, index, used, tokenOf));
  const layout = {
    elements: [...index.keys()].map((tag) => [tag?.id, tag?.aoi]),
    layers: layers.map(({ id, parent, clip }) => [id, parent?.id, clip && toBox(clip)]),
    boxes: boxes.map(({ owner, layer, rect }) => [index.get(owner) ?? -1, layer.id, ...toBox(rect)]),
    shapes: Object.fromEntries(boxes.filter((box) => box.shape).map((box) => [box.order, box.shape])),
    frames: boxes
      .filter((box) => box.part === "whole" && tokenOf(box.element))
      .slice(0, MAX_FRAMES)
      .map((box) => [box.order, tokenOf(box.element), ...viewportIn(box)]),
    texts: blocks.map((block) => ({
      element: index.get(block.owner),
      layer: block.layer.id,
      box: toBox(block.rect),
      lines: describeLines(block),
      wrap: block.wrap,
    })),
    items: [...index.keys()].flatMap((tag) => (tag?.item ? [[tag.id, tag.item.number]] : [])),
    item_boxes: cardBoxes.map(({ item, layer, rect }) => [item?.number, layer.id, ...toBox(rect)]),
    item_covers: boxes.filter((box) => box.item && !box.owner).map((box) => box.order),
    parents: listedParents(walk.parents, index),
  };
  return { layers, boxes, blocks, extents: walk.extents, content, layout };
}

/**
 * A measurement with an untagged box in front of all else, which stays put in the viewport.
 * @param {Measurement} measurement
 * @param {Cover} cover
 */
export function covered({ layout, content }, { box, excerpts }) {
  const boxes = [...layout.boxes, [-1, 0, ...box]];
  const drawsTheEye = [-1, 0, ...box.map(Math.round), boxes.length];
  return {
    layout: { ...layout, boxes, excerpts },
    content: [...content.slice(0, MAX_CONTENT - 1), drawsTheEye],
  };
}

/**
 * The id of each nested element, and that of the nearest one around it which is not hidden.
 * @param {Walk["parents"]} parents
 * @param {Map<unknown, number>} listed
 */
function listedParents(parents, listed) {
  return [...parents].flatMap(([tag, nearest]) => {
    let /** @type {typeof nearest | undefined} */ parent = nearest;
    while (parent && !listed.has(parent)) parent = parents.get(parent);
    return parent && listed.has(tag) ? [[tag.id, parent.id]] : [];
  });
}

/**
 * Where an iframe's viewport starts, from the corner of its clipped box, and its scale.
 * @param {import("./walk.js").Box} box
 */
function viewportIn({ element, style, rect, whole, transform }) {
  const { clientLeft, clientTop } = element;
  const scale = Math.min(Math.max(scaleOf(element, transform).x || 1, 1e-3), 1e3);
  const x = whole.left - rect.left + (clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  const y = whole.top - rect.top + (clientTop + Number.parseFloat(style.paddingTop)) * scale;
  return [round(x) || 0, round(y) || 0, scale];
}
