// The person's settings. They live in chrome.storage.local, one key each.

/** @typedef {"off" | "highlight" | "fade" | "both"} Mode */

const DEFAULTS = {
  port: 47615,
  /** What `gazevote pair` prints. */
  secret: "",
  /** @type {string[]} The origins that are switched on. */
  sites: [],
  /** @type {Mode} */
  mode: "both",
  /** @type {Mode} What the shortcut brings back. */
  lastMode: "both",
  colour: "#e11d1d",
  /** From 0 to 1. At 0.5, a faded area has opacity 0.5 and a highlight is 4 px thick. */
  strength: 0.5,
  /** The tracked display's id. Empty for the primary one. */
  display: "",
  /** Whether a listing opens with the glance card. */
  glance: true,
  /** @type {Record<string, import("../content/glance/card.js").Spot | undefined>} Where it was moved to, by site. */
  glanceSpots: {},
  /** Whether faded sections shrink to their names. */
  fold: false,
  showGaze: false,
  showOutlines: false,
  showReading: false,
  /** A study sets it, since a red sign would compete with its highlights. */
  greyRecordingSign: false,
};

/** @typedef {typeof DEFAULTS} Settings */

/** @returns {Promise<Settings>} */
export function loadSettings() {
  return /** @type {Promise<Settings>} */ (chrome.storage.local.get(DEFAULTS));
}

/** @param {Partial<Settings>} changes */
export function saveSettings(changes) {
  return chrome.storage.local.set(changes);
}

/**
 * Calls back with the settings now, and after each change, until the signal aborts.
 * @param {(settings: Settings) => void} use
 * @param {AbortSignal} [signal]
 */
export async function watchSettings(use, signal) {
  const refresh = async () => {
    const settings = await loadSettings();
    if (!signal?.aborted) use(settings);
  };
  chrome.storage.local.onChanged.addListener(refresh);
  signal?.addEventListener("abort", () => chrome.storage?.local.onChanged.removeListener(refresh));
  await refresh();
}

/**
 * The site that a URL belongs to, or null where the extension can't run.
 * @param {string | undefined} url
 */
export function siteOf(url) {
  const parsed = URL.parse(url?.replace(/^blob:/, "") ?? "");
  if (parsed?.protocol === "file:") return "file://";
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.origin : null;
}

/**
 * @param {string} site
 * @param {boolean} on
 */
export async function switchSite(site, on) {
  const others = (await loadSettings()).sites.filter((other) => other !== site);
  await saveSettings({ sites: on ? [...others, site] : others });
}
