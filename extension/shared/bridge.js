// Requests from the extension's own pages to the bridge.

import { loadSettings } from "./settings.js";

export const NO_BRIDGE = "The bridge is not running. Start it with: gazevote serve";

/**
 * Resolves to the bridge's answer, or rejects with a message for the person.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function post(path, body = {}) {
  const { port } = await loadSettings();
  const response = await fetch(`http://127.0.0.1:${port}${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error(NO_BRIDGE);
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}
