// Tells the bridge when a site's rules rename an area, so that its evidence and its pin follow.

import { NO_BRIDGE, NOT_PAIRED, post } from "../shared/bridge.js";
import { storageKey, targetKey } from "../shared/rules.js";

/** @typedef {import("../shared/rules.js").Rule} Rule */

/**
 * The names that are gone, each with the name that its elements have now.
 * @param {Rule[]} before
 * @param {Rule[]} after
 * @returns {Map<string, string>}
 */
export function renames(before, after) {
  const nameNow = new Map(after.map((rule) => [targetKey(rule), rule.aoi]));
  const names = new Set(nameNow.values());
  const moved = new Map();
  for (const rule of before) {
    const name = nameNow.get(targetKey(rule));
    if (name && !names.has(rule.aoi)) moved.set(rule.aoi, name);
  }
  return moved;
}

let sending = Promise.resolve();

/**
 * Sends these renames, after those that no bridge has taken yet. What can't be sent waits in storage.
 * @param {{site: string, old: string, new: string}[]} [added]
 */
export function sendRenames(added = []) {
  sending = sending.then(async () => {
    const { unsentRenames } = await chrome.storage.local.get({ unsentRenames: [] });
    const unsent = [.../** @type {typeof added} */ (unsentRenames), ...added];
    if (!unsent.length) return;
    while (unsent.length && (await reachesBridge(unsent[0]))) unsent.shift();
    await chrome.storage.local.set({ unsentRenames: unsent });
  });
  return sending;
}

/**
 * One that the bridge refuses has reached it too, and must not hold up the others.
 * @param {object} rename
 */
function reachesBridge(rename) {
  return post("/command", { type: "rename", ...rename }).then(
    () => true,
    ({ message }) => message !== NO_BRIDGE && message !== NOT_PAIRED,
  );
}

/** It watches the stored rules, which covers the name field, Undo and Import alike. */
export function followRenames() {
  chrome.storage.local.onChanged.addListener((changes) => {
    for (const [key, change] of Object.entries(changes)) {
      if (!key.startsWith(storageKey(""))) continue;
      const site = key.slice(storageKey("").length);
      const { oldValue, newValue } = /** @type {any} */ (change);
      const moved = renames(oldValue?.rules ?? [], newValue?.rules ?? []);
      if (moved.size) sendRenames([...moved].map(([old, name]) => ({ site, old, new: name })));
    }
  });
}
