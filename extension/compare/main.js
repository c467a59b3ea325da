// Compare: a table of the listings and cards that the person has seen on one site.

import { confirmed } from "../panel/confirm.js";
import { post } from "../shared/bridge.js";
import { labelOf } from "../shared/label.js";
import { siteOf } from "../shared/settings.js";
import {
  byAttention,
  changeShortlist,
  dwellOf,
  forgetShortlists,
  loadContents,
  loadShortlist,
  MAX_ROWS,
  watchShortlists,
} from "../shared/shortlist.js";
import { byId, say } from "../shared/status.js";
import { bodyRow, headRow, secondsOf } from "./table.js";
import { sortedByText, toCsv } from "./values.js";

/**
 * @typedef {import("../shared/shortlist.js").Shortlist} Shortlist
 * @typedef {import("./table.js").FullRow} FullRow
 */

/** How many areas of each kind of page get a column unasked. */
const USUAL_COLUMNS = 5;

const site = new URLSearchParams(location.search).get("site") ?? "";
const host = site.replace(/^https?:\/\//, "");
const owner = { participant: "", site };
/** @type {import("./table.js").Order} */
let order = { by: "attention", descending: true };
/** @type {{rows: FullRow[], columns: string[]}} As on the screen. */
let shown = { rows: [], columns: [] };
/** @type {{row: import("../shared/shortlist.js").Row, content: any} | undefined} */
let removed;
let latest = 0;
let drawn = "";
/** The column that is to be scrolled to, once it is drawn. */
let added = "";

/** @param {Parameters<typeof changeShortlist>[1]} edit */
const change = (edit) =>
  changeShortlist(owner, edit).catch((error) => say(byId("problem"), `That was not saved: ${error.message}`));

/**
 * @param {string} aoi
 * @param {boolean} isShown
 */
const setColumn = (aoi, isShown) =>
  change((list) => {
    list.columns = [...list.columns.filter(([other]) => other !== aoi), [aoi, isShown]];
  });

/** @type {import("./table.js").Actions} */
const actions = {
  sort(next) {
    order = next;
    draw();
  },
  hide: (aoi) => setColumn(aoi, false),
  star: ({ key }) =>
    change(({ rows }) => {
      for (const row of rows) if (row.key === key) row.starred = !row.starred;
    }),
  remove: ({ key }) =>
    change(async (list) => {
      const row = list.rows.find((each) => each.key === key);
      if (row) removed = { row, content: (await loadContents(list, [row]))[key] };
      list.rows = list.rows.filter((other) => other !== row);
    }),
};

/** Asks the bridge who is looking and what matters to them. Without one, the last answers hold. */
async function askBridge() {
  const { browser } = await chrome.storage.session.get("browser");
  const tabs = (await chrome.tabs.query({})).filter(({ url }) => siteOf(url) === site);
  /** @type {import("../shared/protocol.js").Overview[]} */
  const answers = await Promise.all(
    (tabs.length ? tabs : [{ id: undefined }]).map(({ id }) => post("/status", { browser, tab: id })),
  ).catch(() => []);
  if (answers.length) localStorage.participant = answers[0].choices.participant;
  const participant = localStorage.participant ?? "";
  // Undo must not put one person's row on another's list.
  if (participant !== owner.participant) removed = undefined;
  owner.participant = participant;
  await draw();
  await change((list) => {
    for (const { page } of answers) if (page && list.rows.length) list.ranked[page.kind] = page.ranked;
  });
}

/**
 * The areas that matter, in order, then those that the person has added.
 * @param {Shortlist} list
 * @param {string[]} areas All that any row has.
 */
function columnsOf({ ranked, columns }, areas) {
  // Each row is headed by its title already.
  const offered = areas.filter((aoi) => aoi !== "title");
  const top = (/** @type {string[]} */ names) =>
    names.filter((aoi) => offered.includes(aoi)).slice(0, USUAL_COLUMNS);
  const usual = [...top(ranked.detail), ...top(ranked.results)];
  const chosen = new Map(columns);
  return [...new Set([...(usual.length ? usual : top(offered)), ...chosen.keys()])].filter(
    (aoi) => chosen.get(aoi) !== false && areas.includes(aoi),
  );
}

/** @param {FullRow[]} rows By attention, which settles ties. */
function inOrder(rows) {
  const { by, aoi = "", descending } = order;
  if (by === "attention") return descending ? rows : rows.toReversed();
  /** @type {Record<string, (row: FullRow) => string>} */
  const texts = {
    title: (row) => row.title,
    star: (row) => String(Number(row.starred)),
    area: (row) => row.values.get(aoi)?.text ?? "",
  };
  return sortedByText(rows, texts[by], descending);
}

async function draw() {
  const turn = ++latest;
  const list = await loadShortlist(owner);
  const contents = await loadContents(list, list.rows);
  const state = JSON.stringify([list, order, removed?.row.key, owner]);
  // Drawing anew between a press and its release would swallow the click.
  if (turn !== latest || state === drawn) return;
  drawn = state;
  const rows = /** @type {FullRow[]} */ (
    byAttention(list.rows).map((row) => ({
      ...row,
      ...contents[row.key],
      values: new Map(contents[row.key]?.values),
    }))
  );
  const areas = [...new Set(rows.flatMap((row) => [...row.values.keys()]))];
  const columns = columnsOf(list, areas);
  shown = { rows: inOrder(rows), columns };

  const focused = document.activeElement?.id;
  const longestMs = rows.length ? dwellOf(rows[0]) : 0;
  byId("head").replaceChildren(headRow(columns, order, actions));
  byId("rows").replaceChildren(...shown.rows.map((row) => bodyRow(row, columns, longestMs, actions)));
  const others = areas.filter((aoi) => !columns.includes(aoi)).map((aoi) => new Option(labelOf(aoi), aoi));
  byId("add").replaceChildren(new Option("Add a column", ""), ...others);
  byId("add").disabled = !others.length;
  byId("keep").checked = list.kept;
  byId("table").hidden = byId("export").disabled = byId("clear").disabled = !rows.length;
  byId("empty").hidden = rows.length > 0;
  byId("removed").hidden = !removed;
  say(byId("removed-title"), removed ? `Removed: ${removed.row.title}` : "");
  const by = ["", "default"].includes(owner.participant) ? "" : ` by ${owner.participant}`;
  say(byId("summary"), `${rows.length} seen${by} on ${host}`);
  const dropped = `A list holds ${MAX_ROWS} rows, so ${list.dropped} with the least attention had to go. Stars stay.`;
  say(byId("dropped"), list.dropped ? dropped : "");
  if (focused) (byId(focused) ?? byId("undo")).focus({ preventScroll: true });
  if (!columns.includes(added)) return;
  byId(`hide ${added}`).scrollIntoView({ block: "nearest", inline: "start" });
  added = "";
}

function exportCsv() {
  const { rows, columns } = shown;
  const lines = rows.map((row) => [
    ...[row.title, row.url, row.starred ? "yes" : "no", secondsOf(row)],
    ...columns.map((aoi) => row.values.get(aoi)?.text ?? ""),
  ]);
  // The mark tells Excel that this is UTF-8.
  const file = new Blob([
    "\ufeff",
    toCsv([["listing", "url", "starred", "attention_s", ...columns], ...lines]),
  ]);
  const download = `compare-${host.replace(/[^\w.]+/g, "-")}.csv`;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
}

byId("add").addEventListener("change", () => {
  added = byId("add").value;
  if (added) setColumn(added, true);
});
byId("keep").addEventListener("change", () => {
  const kept = byId("keep").checked;
  change((list) => Object.assign(list, { kept }));
});
byId("export").addEventListener("click", exportCsv);
byId("undo").addEventListener("click", () =>
  change((list, contents) => {
    if (!removed) return;
    const { row } = removed;
    // A visit since may have listed it anew.
    list.rows = [
      ...list.rows.filter((other) => other.address !== row.address || other.title !== row.title),
      row,
    ];
    contents[row.key] = removed.content;
    removed = undefined;
  }),
);
byId("clear").addEventListener("click", async () => {
  if (await confirmed(`Delete this list of what you have seen on ${host}, with its stars?`))
    await forgetShortlists(owner);
});
document.title = `Compare · ${host}`;
document.addEventListener("visibilitychange", () => document.hidden || askBridge());
// The side panel, where the participant is switched, leaves this page visible.
addEventListener("focus", askBridge);
watchShortlists((how) => {
  if (how === "forgotten") removed = undefined;
  // A table in the background is drawn when it comes back.
  if (how === "forgotten" || !document.hidden) draw();
});
askBridge();
