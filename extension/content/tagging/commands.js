/** What the side panel can ask of a frame. */

import { isSelector } from "../../shared/rules.js";
import { roots } from "../roots.js";

/**
 * @param {{ action: string, selectors: string[] }} message
 * @param {string} _site
 */
export async function handle(message, _site) {
  if (message.action !== "count") return null;
  return message.selectors.map((selector) =>
    isSelector(selector) ? [...roots].flatMap((root) => [...root.querySelectorAll(selector)]).length : 0,
  );
}
