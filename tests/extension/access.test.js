import assert from "node:assert/strict";
import { test } from "node:test";
import { followAccess } from "../../extension/shared/access.js";

/** @param {Record<string, unknown>} stored */
const area = (stored) => ({
  get: async (/** @type {unknown} */ defaults) => ({
    ...(typeof defaults === "object" && defaults),
    ...stored,
  }),
  set: async (/** @type {object} */ changes) => Object.assign(stored, changes),
  remove: async (/** @type {string} */ key) => delete stored[key],
});

test("a site that was denied stays off when all sites are allowed for screenshots", async () => {
  const local = { sites: [] };
  let allow = async (/** @type {{origins: string[]}} */ _) => {};
  /** @type {any} */ (globalThis).chrome = {
    storage: { local: area(local), session: area({ askedSite: "https://shop.example" }) },
    permissions: {
      contains: async () => true,
      onAdded: { addListener: (/** @type {typeof allow} */ listener) => (allow = listener) },
      onRemoved: { addListener() {} },
    },
  };
  followAccess();
  await allow({ origins: ["<all_urls>"] });
  assert.deepEqual(local.sites, []);
  await allow({ origins: ["https://shop.example:443/*"] });
  assert.deepEqual(local.sites, ["https://shop.example"]);
});
