// The browser's leave to run on a site. The unpacked extension has it for all sites. The one for stores asks
// for each as it is switched on, and gives it back when it is switched off.

import { loadSettings, switchSite } from "./settings.js";

/**
 * A pattern without a port would match every port, and those are other sites.
 * @param {string} site
 */
export function patternOf(site) {
  if (site === "file://") return "file:///*";
  const { protocol, hostname, port } = new URL(site);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}

/** @param {string} site */
const accessTo = (site) => ({ origins: [patternOf(site)] });

/**
 * Call it straight from the person's click. If they refuse the browser's question, the site stays off.
 * @param {string} site
 * @param {boolean} on
 */
export async function switchSiteWithAccess(site, on) {
  if (!on) {
    await switchSite(site, false);
    // It fails for access that the manifest requires.
    await chrome.permissions.remove(accessTo(site)).catch(() => {});
    return;
  }
  if (!(await chrome.permissions.contains(accessTo(site)))) {
    // The question can close the popup, so the worker is left a note.
    await chrome.storage.session.set({ askedSite: site });
    const granted = await chrome.permissions.request(accessTo(site));
    await chrome.storage.session.remove("askedSite");
    if (!granted) return;
  }
  await switchSite(site, true);
}

/** The browser takes pictures of tabs only for an extension that has access to all sites. */
export async function mayTakeScreenshots() {
  const everywhere = { origins: ["<all_urls>"] };
  return (await chrome.permissions.contains(everywhere)) || chrome.permissions.request(everywhere);
}

/** For the worker: keeps the sites' switches true to what the browser allows. */
export function followAccess() {
  chrome.permissions.onAdded.addListener(async ({ origins }) => {
    const { askedSite } = /** @type {{askedSite?: string}} */ (await chrome.storage.session.get("askedSite"));
    // The note outlives a refusal, so leave for all sites must not be taken for the answer.
    if (!askedSite || !origins?.includes(patternOf(askedSite))) return;
    await chrome.storage.session.remove("askedSite");
    await switchSite(askedSite, true);
  });
  chrome.permissions.onRemoved.addListener(async () => {
    for (const site of (await loadSettings()).sites) {
      if (!(await chrome.permissions.contains(accessTo(site)))) await switchSite(site, false);
    }
  });
}
