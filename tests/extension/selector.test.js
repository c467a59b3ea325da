import assert from "node:assert/strict";
import { test } from "node:test";
import { stemOf } from "../../extension/content/tagging/features.js";

test("names that a person wrote are kept whole", () => {
  for (const name of ["price", "product-price", "card__title", "productName", "priceBox", "offer_details"]) {
    assert.equal(stemOf(name), name);
  }
});

test("hashes have no stem", () => {
  for (const name of [
    "css-1q2w3e",
    "sc-bdVaJa",
    "jsx-2843719",
    "kTzQwe",
    "_3xYz1",
    "Xr_4B",
    "a1b2c3",
    ":r5:",
  ]) {
    assert.equal(stemOf(name), "", name);
  }
});

test("a name is cut before its hash or its listing's number", () => {
  assert.equal(stemOf("Price_value__3xYz1"), "Price_value__");
  assert.equal(stemOf("Card__Price-sc-1h2k9a-0"), "Card__Price");
  assert.equal(stemOf("product-price-48213"), "product-price-");
});
