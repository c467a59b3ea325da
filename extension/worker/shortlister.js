// Joins what the pages show with what the bridge says was looked at, into the shortlists.
// That is done here, so that nothing which follows the eye has to reach a page's process.

import { changeShortlist, loadContents, newRowKey } from "../shared/shortlist.js";
import { isSameListing, makeRoom } from "./rows.js";
import { thumbnail } from "./thumbnail.js";

/**
 * @typedef {import("../shared/shortlist.js").Copy} Copy
 * @typedef {import("../shared/shortlist.js").Owner} Owner
 * @typedef {import("../shared/shortlist.js").Shortlist} Shortlist
 * @typedef {import("../shared/shortlist.js").Content} Content
 *
 * @typedef {object} Entry A listing or a card of an open page.
 * @property {Copy} copy
 * @property {Map<string, {key: string, copy: Copy}>} stored By participant: its row, and what was put there.
 *
 * @typedef {object} Page One document with its frames.
 * @property {string} site
 * @property {Map<string | number, Entry>} entries Listings by their trial, and cards by their item number.
 * @property {Map<string, Promise<string | undefined>>} thumbnails By the picture's address.
 * @property {Map<string, import("../shared/protocol.js").Attention | undefined>} trials The latest few.
 */

/** The last attention of a trial arrives after the next has begun. */
const RECENT = 3;

/**
 * When the bridge starts a trial again, as for another participant, it adds "@" and the time to its id.
 * @param {string} trial
 */
const pagesTrial = (trial) => trial.split("@")[0];

export class Shortlister {
  /** @type {WeakMap<object, Page>} By the top frame's port. */
  #pages = new WeakMap();
  /** @type {Map<number, Page[]>} The latest few of each tab. */
  #recent = new Map();
  /** @type {Set<Promise<unknown>>} */
  #jobs = new Set();

  constructor() {
    chrome.tabs.onRemoved.addListener((tabId) => setTimeout(() => this.#recent.delete(tabId), 5000));
  }

  /**
   * @param {number} tabId
   * @param {import("./tabs.js").Tab} tab
   * @param {string} trial
   */
  began(tabId, { top, site }, trial) {
    if (!top) return;
    const page = this.#pages.get(top) ?? {
      site,
      entries: new Map(),
      thumbnails: new Map(),
      trials: new Map(),
    };
    if (!this.#pages.has(top))
      this.#recent.set(tabId, [page, ...(this.#recent.get(tabId) ?? [])].slice(0, RECENT));
    this.#pages.set(top, page);
    if (!page.trials.has(trial)) page.trials.set(trial, undefined);
    for (const old of [...page.trials.keys()].slice(0, -RECENT)) {
      page.trials.delete(old);
      page.entries.delete(old);
    }
  }

  /**
   * @param {import("./tabs.js").Tab} tab
   * @param {{of: string | number, copy: Copy}} message
   */
  copied({ top, adaptation }, { of, copy }) {
    const page = top && this.#pages.get(top);
    if (!page || !adaptation) return;
    const entry = page.entries.get(of) ?? { copy, stored: new Map() };
    page.entries.set(of, Object.assign(entry, { copy }));
    // Every picture is fetched now, looked at or not, since its site sees the request.
    for (const address of [copy.picture, ...copy.values.map(([, { picture }]) => picture)]) {
      if (address && !page.thumbnails.has(address)) page.thumbnails.set(address, thumbnail(address));
    }
    if (typeof of === "string") this.#store(page, adaptation.participant, [[entry, of, 0]], adaptation);
    for (const attention of page.trials.values()) if (attention) this.#storeAttention(page, attention);
  }

  /** @param {import("../shared/protocol.js").Attention} attention */
  attended(attention) {
    const begun = pagesTrial(attention.trial);
    const page = this.#recent.get(attention.tab)?.find(({ trials }) => trials.has(begun));
    page?.trials.set(begun, attention);
    if (page) this.#storeAttention(page, attention);
  }

  /**
   * Whether it is about the trial that its tab is in now.
   * @param {import("../shared/protocol.js").Attention} attention
   */
  isCurrent({ tab, trial }) {
    return [...(this.#recent.get(tab)?.[0].trials.keys() ?? [])].at(-1) === pagesTrial(trial);
  }

  /** Resolves once all that has arrived is stored. */
  settled() {
    return Promise.all(this.#jobs);
  }

  /**
   * @param {Page} page
   * @param {import("../shared/protocol.js").Attention} attention
   */
  #storeAttention(page, { trial, participant, dwell_ms, items }) {
    /** @type {[Entry | undefined, string, number][]} */
    const looks = items.map(([number, ms]) => [page.entries.get(number), `${trial} ${number}`, ms]);
    // Time on the similar listings below one is theirs.
    const onCards = looks.reduce((sum, [entry, , ms]) => sum + (entry ? ms : 0), 0);
    looks.push([page.entries.get(pagesTrial(trial)), trial, Math.max(0, dwell_ms - onCards)]);
    this.#store(
      page,
      participant,
      looks.flatMap(([entry, source, ms]) => (entry && ms ? [[entry, source, ms]] : [])),
    );
  }

  /**
   * @param {Page} page
   * @param {string} participant
   * @param {[Entry, string, number][]} looks Each with the trial and item that it is from, and its dwell.
   * @param {import("../shared/protocol.js").Adaptation} [adaptation]
   */
  #store(page, participant, looks, adaptation) {
    if (!looks.length) return;
    const owner = { participant, site: page.site };
    const job = changeShortlist(owner, async (list, contents) => {
      if (adaptation?.kind && adaptation.ranked.length) list.ranked[adaptation.kind] = adaptation.ranked;
      for (const [entry, source, ms] of looks) {
        const row = rowFor(entry, list, owner);
        if (!row) continue;
        // A bridge that has restarted counts from 0 again.
        row.dwell_ms[source] = Math.max(Math.round(ms), row.dwell_ms[source] ?? 0);
        const { copy } = entry;
        if (entry.stored.get(participant)?.copy === copy) continue;
        entry.stored.set(participant, { key: row.key, copy });
        const earlier = contents[row.key] ?? (await loadContents(list, [row]))[row.key];
        // A listing's own page says more than its card.
        const prevails = !copy.id || !row.opened;
        const content = await withThumbnails(copy, page.thumbnails);
        contents[row.key] = prevails ? merged(earlier, content) : merged(content, earlier);
        if (prevails) Object.assign(row, { url: copy.url, title: copy.title, opened: !copy.id });
        row.version++;
      }
    }).catch(console.error);
    this.#jobs.add(job);
    job.then(() => this.#jobs.delete(job));
  }
}

/**
 * @param {Entry} entry
 * @param {Shortlist} list
 * @param {Owner} owner
 * @returns {import("../shared/shortlist.js").Row | undefined} Undefined if it was removed while its page is open.
 */
function rowFor({ copy, stored }, list, owner) {
  const last = stored.get(owner.participant);
  if (last?.copy.address === copy.address) return list.rows.find((row) => row.key === last.key);
  const known = list.rows.find((row) => isSameListing(row, copy));
  if (known) return known;
  const { id, address, url, title } = copy;
  const standing = { key: newRowKey(owner), version: 0, opened: false, starred: false, dwell_ms: {} };
  makeRoom(list);
  list.rows.push({ id, address, url, title, ...standing });
  return list.rows.at(-1);
}

/**
 * @param {Content} content
 * @param {Page["thumbnails"]} thumbnails
 * @returns {Promise<Content>}
 */
async function withThumbnails({ picture, values, hasFrames }, thumbnails) {
  /** @type {Content["values"]} */
  const small = [];
  for (const [aoi, excerpt] of values) {
    small.push([aoi, { text: excerpt.text, picture: await thumbnails.get(excerpt.picture ?? "") }]);
  }
  const isInAnArea = values.some(([, excerpt]) => excerpt.picture === picture);
  return { picture: isInAnArea ? undefined : await thumbnails.get(picture ?? ""), values: small, hasFrames };
}

/**
 * @param {Content | undefined} under
 * @param {Content | undefined} over
 * @returns {Content}
 */
function merged(under, over) {
  const values = new Map([...(under?.values ?? []), ...(over?.values ?? [])]);
  return { picture: over?.picture ?? under?.picture, values: [...values], hasFrames: over?.hasFrames };
}
