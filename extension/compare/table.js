// Draws the table. All that comes from a page is set as text, and its pictures are stored copies.

import { h } from "../content/tagging/element.js";
import { IN_FRAMES, labelOf, linesOf } from "../shared/label.js";
import { dwellOf } from "../shared/shortlist.js";

/**
 * @typedef {import("../shared/shortlist.js").Row} Row
 * @typedef {import("../shared/shortlist.js").Excerpt} Excerpt
 * @typedef {Row & {picture?: string, hasFrames?: boolean, values: Map<string, Excerpt>}} FullRow
 * @typedef {{by: "attention" | "title" | "star" | "area", aoi?: string, descending: boolean}} Order
 *
 * @typedef {object} Actions
 * @property {(order: Order) => void} sort
 * @property {(aoi: string) => void} hide
 * @property {(row: Row) => void} star
 * @property {(row: Row) => void} remove
 */

/** @param {Row} row */
export const secondsOf = (row) => (dwellOf(row) / 1000).toFixed(1);

/**
 * Its id lets the focus find it again after the table is drawn anew.
 * @param {string} id
 * @param {string} text
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} act
 * @param {Record<string, unknown>} [properties]
 */
function button(id, text, label, act, properties) {
  return h(
    "button",
    { type: "button", id, ariaLabel: label, title: label, onclick: act, ...properties },
    text,
  );
}

/**
 * @param {string[]} columns
 * @param {Order} order
 * @param {Actions} actions
 */
export function headRow(columns, order, actions) {
  /**
   * @param {string} text
   * @param {Order} first The order that a first click gives.
   * @param {string} name
   */
  function heading(text, first, name = text) {
    const isSorted = order.by === first.by && order.aoi === first.aoi;
    const sort = () => actions.sort(isSorted ? { ...order, descending: !order.descending } : first);
    const ariaSort = isSorted ? (order.descending ? "descending" : "ascending") : null;
    const sorter = button(`sort ${first.by} ${first.aoi}`, text, `Sort by ${name}`, sort, {
      className: "sort",
    });
    return h("th", { scope: "col", className: first.by, ariaSort }, sorter);
  }
  const areas = columns.map((aoi) => {
    const cell = heading(labelOf(aoi), { by: "area", aoi, descending: false });
    const hide = once(() => actions.hide(aoi));
    cell.append(button(`hide ${aoi}`, "×", `Hide ${labelOf(aoi)}`, hide, { className: "quiet" }));
    return cell;
  });
  return h(
    "tr",
    {},
    heading("★", { by: "star", descending: true }, "stars"),
    heading("Listing", { by: "title", descending: false }),
    heading("Attention", { by: "attention", descending: true }),
    ...areas,
  );
}

/**
 * @param {FullRow} row
 * @param {string[]} columns
 * @param {number} longestMs
 * @param {Actions} actions
 */
export function bodyRow(row, columns, longestMs, actions) {
  const { key, title, url, starred } = row;
  const star = button(`star ${key}`, starred ? "★" : "☆", `Star ${title}`, () => actions.star(row), {
    ariaPressed: String(starred),
  });
  const onclick = once(() => actions.remove(row));
  const remove = button(`remove ${key}`, "×", `Remove ${title}`, onclick, { className: "quiet" });
  const link = h("a", { id: `link ${key}`, href: url, target: "_blank", rel: "noreferrer" }, title);
  const seen = row.opened ? "Opened" : "Seen in a list";
  const note = h("small", { className: "muted" }, row.hasFrames ? `${seen}. ${IN_FRAMES}` : seen);
  const hasPicture = columns.some((aoi) => row.values.get(aoi)?.picture);
  const picture = hasPicture
    ? undefined
    : (row.picture ?? row.values.values().find((v) => v.picture)?.picture);
  const bar = h("meter", { max: longestMs || 1, value: dwellOf(row), ariaHidden: "true" });
  return h(
    "tr",
    { className: starred ? "starred" : "" },
    h("td", { className: "star" }, star, remove),
    h("th", { scope: "row", className: "title" }, h("div", {}, ...image(picture), h("div", {}, link, note))),
    h("td", { className: "attention" }, `${secondsOf(row)} s`, bar),
    ...columns.map((aoi) => valueCell(row.values.get(aoi))),
  );
}

/**
 * The second click of a double click would hit the next row or column, which has moved up.
 * @param {() => void} act
 */
const once = (act) => (/** @type {MouseEvent} */ event) => event.detail < 2 && act();

/** @param {string | undefined} src */
const image = (src) => (src ? [h("img", { src, alt: "" })] : []);

/** @param {Excerpt | undefined} excerpt */
function valueCell(excerpt) {
  if (!excerpt) return h("td", { className: "area muted" }, "–");
  const parts = linesOf(excerpt.text).map(({ line, isLead }) => h(isLead ? "b" : "span", {}, line));
  const text = h("div", { className: "text", title: excerpt.text }, ...parts);
  return h("td", { className: "area" }, ...image(excerpt.picture), text);
}
