// The shortlists: what each participant has seen on each site. One lives in memory until the browser closes,
// or on disk if the person keeps it. Content scripts can reach neither.

import { disk } from "./disk.js";

/**
 * @typedef {{text: string, picture?: string}} Excerpt Plain text, and a picture's address.
 *
 * @typedef {object} Content What a row shows.
 * @property {[string, Excerpt][]} values By area.
 * @property {string} [picture]
 * @property {boolean} [hasFrames] Whether more areas lie in frames, which are not copied.
 *
 * @typedef {object} Identity
 * @property {string} id A card's `data-aoi-item`. Empty for a listing's own page.
 * @property {string} address Its link, without what changes from one search to the next.
 * @property {string} url
 * @property {string} title
 *
 * @typedef {Identity & Content} Copy What a page hands over of a listing or a card.
 *
 * @typedef {object} Standing
 * @property {string} key Where its content is stored. That is large, and changes seldom.
 * @property {number} version Of its content.
 * @property {boolean} opened Whether the listing's own page was seen, and not only a card.
 * @property {boolean} starred
 * @property {Record<string, number>} dwell_ms By trial and item.
 *
 * @typedef {Identity & Standing} Row
 * @typedef {{participant: string, site: string}} Owner
 *
 * @typedef {object} Shortlist
 * @property {Row[]} rows In the order in which they were first seen.
 * @property {boolean} kept
 * @property {{detail: string[], results: string[]}} ranked The areas that matter, on each kind of page.
 * @property {[string, boolean][]} columns Those that the person has added (true) or hidden (false).
 * @property {number} dropped How many rows have had to make room.
 */

export const MAX_ROWS = 200;
/** Of the 10 MB of memory that Chrome allows, the rest is left for text. */
const BYTES_WITH_PICTURES = 7_000_000;
const NO_ROOM = "(No room for this picture. A list that is kept has more.)";
const PREFIX = "shortlist ";
const CHANNEL = "shortlist";

/** @param {Owner} owner */
const keyOf = ({ participant, site }) => PREFIX + JSON.stringify([participant, site]);

/**
 * @param {{kept: boolean}} list
 * @returns {typeof disk}
 */
const areaOf = ({ kept }) => (kept ? disk : chrome.storage.session);

/** @param {Row} row */
export const dwellOf = (row) => Object.values(row.dwell_ms).reduce((sum, ms) => sum + ms, 0);

/** @param {Row[]} rows */
export const byAttention = (rows) => rows.toSorted((a, b) => dwellOf(b) - dwellOf(a));

/**
 * @param {Owner} owner
 * @returns {Promise<Shortlist>}
 */
export async function loadShortlist(owner) {
  const key = keyOf(owner);
  const stored = (await chrome.storage.session.get(key))[key] ?? (await disk.get([key]))[key];
  const empty = { rows: [], kept: false, ranked: { detail: [], results: [] }, columns: [], dropped: 0 };
  return /** @type {Shortlist} */ (stored ?? empty);
}

/**
 * @param {Shortlist} list
 * @param {Row[]} rows
 * @returns {Promise<Record<string, Content | undefined>>} By each row's key.
 */
export const loadContents = (list, rows) =>
  /** @type {Promise<any>} */ (areaOf(list).get(rows.map((row) => row.key)));

/**
 * The one way to change a list, since the worker and several pages may do so at once.
 * @param {Owner} owner
 * @param {(list: Shortlist, contents: Record<string, Content>) => unknown} change It changes the list in
 *   place, and may add the content of rows by their keys.
 */
export function changeShortlist(owner, change) {
  return exclusively(async () => {
    const list = await loadShortlist(owner);
    const [before, key] = [structuredClone(list), keyOf(owner)];
    /** @type {Record<string, Content>} */
    const contents = {};
    await change(list, contents);
    if (JSON.stringify(list) === JSON.stringify(before)) return undefined;
    const moves = list.kept !== before.kept;
    if (moves) Object.assign(contents, await loadContents(before, list.rows));
    const staying = new Set(list.rows.map((row) => row.key));
    const entries = Object.entries(contents).filter(([rowKey]) => staying.has(rowKey));
    await areaOf(list).set({ ...Object.fromEntries(await fitted(list, entries)), [key]: list });
    const gone = before.rows.map((row) => row.key).filter((rowKey) => moves || !staying.has(rowKey));
    if (moves || gone.length) await areaOf(before).remove(moves ? [key, ...gone] : gone);
    return "changed";
  });
}

/**
 * When the memory for shortlists is nearly full, new rows keep their text and lose their pictures.
 * @param {Shortlist} list
 * @param {[string, Content][]} entries
 * @returns {Promise<[string, Content][]>}
 */
async function fitted(list, entries) {
  if (list.kept || !entries.length) return entries;
  const bytes = (await chrome.storage.session.getBytesInUse(null)) + JSON.stringify(entries).length;
  if (bytes < BYTES_WITH_PICTURES) return entries;
  /** @type {(value: [string, Excerpt]) => [string, Excerpt]} */
  const inWords = ([aoi, { text, picture }]) => [aoi, { text: text || (picture ? NO_ROOM : "") }];
  return entries.map(([key, { values, hasFrames }]) => [key, { values: values.map(inWords), hasFrames }]);
}

/** @param {Owner} owner */
export const newRowKey = (owner) => `${keyOf(owner)} ${crypto.randomUUID()}`;

/** @param {{participant: string, site?: string} | null} owner Without a site, on every site. Null for everybody's. */
export function forgetShortlists(owner) {
  const { participant, site } = owner ?? {};
  const ownPrefix = `${PREFIX}[${JSON.stringify(participant)},${site === undefined ? "" : JSON.stringify(site)}`;
  return exclusively(async () => {
    for (const area of [areaOf({ kept: false }), disk]) {
      const keys = Object.keys(await area.get(null));
      await area.remove(keys.filter((key) => key.startsWith(owner ? ownPrefix : PREFIX)));
    }
    return "forgotten";
  });
}

/** @param {(how: "changed" | "forgotten") => void} onChange Is called after any list has changed, here or elsewhere. */
export function watchShortlists(onChange) {
  new BroadcastChannel(CHANNEL).onmessage = ({ data }) => onChange(data);
}

/** @param {() => Promise<"changed" | "forgotten" | undefined>} job */
async function exclusively(job) {
  const how = await navigator.locks.request(CHANNEL, job);
  if (!how) return;
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(how);
  channel.close();
}
