// Puts the content script into the sites that are switched on, and into no other.

import { siteOf } from "../shared/settings.js";

const LOADER = "content/loader.js";

/** @type {string[] | undefined} */
let switchedOn;
let updating = Promise.resolve();

/**
 * @param {string | undefined} url
 * @returns {Promise<string | null>} The URL's site, if that is switched on.
 */
export async function activeSite(url) {
  await updating;
  const site = siteOf(url);
  return site && switchedOn?.includes(site) ? site : null;
}

/** @param {string[] | Promise<string[]>} sites */
export function useSites(sites) {
  updating = updating.then(async () => register(await sites)).catch(console.error);
  return updating;
}

/** @param {string[]} sites */
async function register(sites) {
  if (String(sites) === String(switchedOn)) return;
  const added = sites.filter((site) => !switchedOn?.includes(site));
  switchedOn = sites;
  const script = { id: "loader", js: [LOADER], matches: sites.map(patternOf) };
  const registered = (await chrome.scripting.getRegisteredContentScripts()).length > 0;
  if (!sites.length) await chrome.scripting.unregisterContentScripts();
  else if (registered) await chrome.scripting.updateContentScripts([script]);
  else await chrome.scripting.registerContentScripts([{ ...script, runAt: "document_start" }]);
  for (const tab of added.length ? await chrome.tabs.query({ url: added.map(patternOf) }) : []) {
    if (tab.id) inject({ tabId: tab.id, allFrames: true });
  }
}

/**
 * A pattern without a port would match every port, and those are other sites.
 * @param {string} site
 */
function patternOf(site) {
  if (site === "file://") return "file:///*";
  const { protocol, hostname, port } = new URL(site);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}

/** @param {chrome.scripting.InjectionTarget} target */
function inject(target) {
  // It fails for a frame that has gone, or that shows an error page.
  chrome.scripting.executeScript({ target, files: [LOADER], injectImmediately: true }).catch(() => {});
}

/** A frame of any origin is part of the page that holds it. */
export function followFrames() {
  chrome.webNavigation.onCommitted.addListener(async ({ tabId, frameId, documentId }) => {
    const tab = frameId ? await chrome.tabs.get(tabId).catch(() => null) : null;
    if (tab && (await activeSite(tab.url))) inject({ tabId, documentIds: [documentId] });
  });
}
