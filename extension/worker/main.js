// The service worker: it relays between the pages and the bridge, and decides nothing.

import { followAccess } from "../shared/access.js";
import { askForDisplay, trackedDisplay } from "../shared/display.js";
import { loadSettings, saveSettings, siteOf, switchSite, watchSettings } from "../shared/settings.js";
import { showBadge } from "./badge.js";
import { photograph } from "./photograph.js";
import { followRenames, sendRenames } from "./renames.js";
import { followScreen, measureScreen } from "./screen.js";
import { activeSite, followFrames, useSites } from "./sites.js";
import { BridgeSocket } from "./socket.js";
import { Tabs } from "./tabs.js";

const socket = new BridgeSocket(receive, () => {
  tabs.goOffline();
  showStatus(undefined);
});
const tabs = new Tabs(socket, (tabId) => showBadge(status, tabId, Boolean(tabs.all.get(tabId)?.top)));
/** @type {import("../shared/protocol.js").Status | undefined} */
let status;
/** Reports go out in the order in which their causes happened. */
let reporting = Promise.resolve();

/** @param {import("../shared/protocol.js").FromBridge} message */
function receive(message) {
  if (message.type === "welcome") {
    report(async () => {
      await Promise.all([sendScreen(), sendPreferences(), sendRenames()]);
      tabs.welcome = message;
      tabs.tellTops(message);
    });
  } else if (message.type === "status") {
    tabs.status = message;
    tabs.tellTops(message);
    showStatus(message);
  } else if (message.type === "capture") capture(message.tab).catch(() => {});
  else if (message.type === "error") console.error("The bridge refused a message:", message.message);
  else if ("tab" in message) tabs.deliver(message);
}

/** @param {() => Promise<void>} job */
function report(job) {
  reporting = reporting.then(() => (socket.state === "online" ? job() : undefined)).catch(console.error);
}

async function sendScreen() {
  socket.send(await measureScreen());
}

async function sendPreferences() {
  const { mode, showGaze } = await loadSettings();
  socket.send({ type: "preferences", t_ms: Date.now(), mode, show_gaze: showGaze });
}

/** @param {typeof status} newStatus */
async function showStatus(newStatus) {
  status = newStatus;
  showBadge(status, undefined, false);
  for (const { id = 0 } of await chrome.tabs.query({})) showBadge(status, id, tabs.all.has(id));
}

/** @param {number} tabId */
async function capture(tabId) {
  const page = tabs.all.get(tabId)?.top;
  const { windowId, active } = await chrome.tabs.get(tabId);
  if (!page || !active) return;
  const { t_ms, jpeg } = await photograph(tabId, windowId);
  // The picture is of whatever was in front, which must not be another site.
  if (tabs.all.get(tabId)?.top !== page || !(await chrome.tabs.get(tabId)).active) return;
  socket.send({ type: "screenshot", t_ms, tab: tabId, jpeg });
}

/** @param {import("../shared/settings.js").Settings} settings */
function useSettings(settings) {
  socket.useBridge(settings.port, settings.secret);
  report(sendScreen);
  report(sendPreferences);
  return useSites(settings.sites).then(() => tabs.stopOthers());
}

async function toggleAdaptation() {
  const { mode, lastMode } = await loadSettings();
  await saveSettings(mode === "off" ? { mode: lastMode } : { mode: "off", lastMode: mode });
}

useSites(loadSettings().then((settings) => settings.sites));
watchSettings(useSettings);
followFrames();
followAccess();
followRenames();
followScreen(() => {
  report(sendScreen);
  tabs.tellTops({ type: "moved" });
});
chrome.runtime.onConnect.addListener((port) => tabs.accept(port));
chrome.commands.onCommand.addListener((command, tab) => {
  if (command === "toggle-adaptation") toggleAdaptation();
  else if (tab?.id) chrome.tabs.sendMessage(tab.id, { type: command }, { frameId: 0 }).catch(() => {});
});
// These wake a stopped worker, so that it finds a bridge that has started since.
chrome.alarms.create("wake", { periodInMinutes: 0.5 });
chrome.alarms.onAlarm.addListener(() => {});
chrome.runtime.onStartup.addListener(() => {});

// A content script can't ask for its zoom, nor remember its window's inset across pages.
chrome.runtime.onMessage.addListener((message, { tab }, answer) => {
  if (message.type !== "window" || !tab?.id) return false;
  const key = `inset:${tab.windowId}`;
  if (message.measured) chrome.storage.session.set({ [key]: message.measured });
  Promise.all([chrome.tabs.getZoom(tab.id), chrome.storage.session.get(key)]).then(
    ([zoom, stored]) => answer({ zoom, measured: stored[key] }),
    () => answer(undefined),
  );
  return true;
});

/** For the commands that start a browser, and for the test rig. Each resolves once it has taken effect. */
const automation = {
  toggleAdaptation,
  trackedDisplay,
  askForDisplay,
  /** @param {Partial<import("../shared/settings.js").Settings>} changes */
  async configure(changes) {
    await saveSettings(changes);
    await useSettings(await loadSettings());
  },
  /** @param {string} url */
  async switchOn(url) {
    const site = siteOf(url);
    if (!site) throw new Error(`${url} is no http, https or file address`);
    await switchSite(site, true);
    await this.configure({});
  },
  /** True once the changes so far of the pages in view have reached the bridge, and its answers the pages. */
  async sync() {
    report(sendScreen);
    await reporting;
    /** @type {chrome.runtime.Port[]} */
    const frames = [];
    for (const { id = 0, url } of await chrome.tabs.query({ active: true })) {
      if ((await activeSite(url)) && !tabs.all.get(id)?.top) return false;
      frames.push(...(tabs.all.get(id)?.frames ?? []));
    }
    /** @param {string} type */
    async function askAll(type) {
      const asked = frames.map(({ sender }) =>
        chrome.tabs
          .sendMessage(sender?.tab?.id ?? 0, { type }, { documentId: sender?.documentId })
          .catch(() => false),
      );
      return (await Promise.all(asked)).every(Boolean);
    }
    const isSettled =
      Boolean(tabs.welcome) && (await askAll("flush")) && (await socket.ping()) && (await askAll("settled"));
    await tabs.shortlister.settled();
    return isSettled;
  },
};
Object.assign(globalThis, { gazevote: automation });
