import { loadSettings } from "./settings.js";

/** The display that the tracker is mounted on: the chosen one while it is plugged in, else the primary. */
export async function trackedDisplay() {
  const [displays, settings] = await Promise.all([chrome.system.display.getInfo(), loadSettings()]);
  return (
    displays.find((display) => display.id === settings.display) ??
    displays.find((display) => display.isPrimary) ??
    displays[0]
  );
}
