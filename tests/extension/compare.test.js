import assert from "node:assert/strict";
import { test } from "node:test";
import { numberIn, sortedByText, toCsv } from "../../extension/compare/values.js";
import { findHome } from "../../extension/content/glance/room.js";
import { overlaps } from "../../extension/content/measure/rect.js";
import { MAX_ROWS } from "../../extension/shared/shortlist.js";
import { isSameListing, makeRoom } from "../../extension/worker/rows.js";

test("prices are read as sites write them", () => {
  const prices = {
    "$2,895+/mo": 2895,
    "1.234,56 €": 1234.56,
    "£1,234.50": 1234.5,
    "CHF 1'200.–": 1200,
    "12 500 kr": 12500,
    "₹1,25,000": 125000,
    "€49,10": 49.1,
    "2 beds, from $950": 950,
    "€725\n300 m to the tram": 725,
    "€0.125": 0.125,
    "Room 17 m²": 17,
    "−3.5%": -3.5,
    "A quiet flat that was built in about 1910": undefined,
  };
  for (const [text, number] of Object.entries(prices)) assert.equal(numberIn(text), number, text);
});

test("any amount survives the way that its country writes it", () => {
  for (const locale of ["en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE"]) {
    const format = new Intl.NumberFormat(locale, { style: "currency", currency: "EUR" });
    for (let cents = 1; cents < 1e10; cents = cents * 3 + 7) {
      assert.equal(numberIn(format.format(cents / 100)), cents / 100, format.format(cents / 100));
    }
  }
});

test("a column sorts by number, with what has none last either way", () => {
  const texts = ["", "€1,050", "On request", "€95", "€725"];
  assert.deepEqual(sortedByText(texts, String, false), ["€95", "€725", "€1,050", "On request", ""]);
  assert.deepEqual(sortedByText(texts, String, true), ["€1,050", "€725", "€95", "On request", ""]);
  assert.deepEqual(sortedByText(["Zoo", "", "ärger", "2 beds"], String, false), [
    "2 beds",
    "ärger",
    "Zoo",
    "",
  ]);
});

test("no cell of the export is a formula", () => {
  const csv = toCsv([["=1+1", " @SUM(A1)", "-2", 'a "b",\nc', "€5"]]);
  assert.equal(csv, `"'=1+1","' @SUM(A1)","'-2","a ""b"",\nc","€5"\r\n`);
  assert.equal(toCsv([["a;=1+1\n@b - c"]]), `"a;'=1+1\n'@b - c"\r\n`);
});

test("a card and its page are one row, and two listings never are", () => {
  const at = (query, title, id = "") => ({ id, title, address: "http://a/x", url: `http://a/x${query}` });
  assert.ok(isSameListing(at("?from=list", "Flat", "17"), at("", "Flat in town")));
  assert.ok(isSameListing(at("?search=1", "Flat"), at("?search=2", "Flat")));
  assert.ok(!isSameListing(at("?object=1", "Flat"), at("?object=2", "House")));
  assert.ok(!isSameListing(at("", "Flat"), at("?object=2", "House")));
  assert.ok(!isSameListing(at("", "Red", "red"), at("", "Blue", "blue")));
});

test("a full list drops the card with least attention, and no star", () => {
  const row = (_, n) => ({ n, starred: n === 0, opened: n === 1, dwell_ms: { a: n } });
  const list = { rows: Array.from({ length: MAX_ROWS }, row), dropped: 0 };
  makeRoom(list);
  assert.deepEqual([list.dropped, ...list.rows.slice(0, 3).map(({ n }) => n)], [1, 0, 1, 3]);
});

test("the glance card covers nothing that matters, and other areas only when that is worth it", () => {
  const viewport = { width: 1000, height: 700 };
  const sizeOf = ({ form, width }) => ({ width, height: form === "strip" ? 44 : 300 });
  const unimportant = [{ left: 0, right: 1000, top: 0, bottom: 700 }];
  for (let top = 0; top < 700; top += 37) {
    const important = [{ left: 0, right: 1000, top, bottom: top + 150 }];
    const mustAvoid = { nothing: [...important, ...unimportant], unimportant: important };
    const obstacles = { mustAvoid, unimportant, untagged: [] };
    assert.equal(findHome(sizeOf, viewport, obstacles, false), undefined);
    const { shape, place } = findHome(sizeOf, viewport, obstacles, true);
    assert.equal(shape.form, top >= 304 || top + 150 <= 396 ? "card" : "strip", String(top));
    assert.ok(!overlaps(place, important[0]));
  }
});
