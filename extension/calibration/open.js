import { trackedDisplay } from "../shared/display.js";

/**
 * Opens the calibration page full screen on the tracked display.
 * @param {string} [query] Such as "?check=drift" or "?points=9".
 */
export async function openCalibration(query = "") {
  const url = new URL("index.html", import.meta.url);
  url.search = query;
  // A window can't be both placed and full screen at birth, and a popup that opens one is closed by that.
  // So the page does the rest itself.
  return chrome.windows.create({ url: url.href, type: "popup", ...(await trackedDisplay()).workArea });
}
