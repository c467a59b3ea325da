import assert from "node:assert/strict";
import test from "node:test";
import { isAnotherListing } from "../../extension/content/trials.js";
import { siteOf } from "../../extension/shared/settings.js";

const FLAT = new URL("https://flats.example/flat/1?view=map");

for (const [to, replaced, another] of [
  ["/flat/2?view=map", true, true],
  ["?view=list", false, true],
  ["?view=list", true, false],
  ["#photos", false, false],
  ["#!/flat/2", false, true],
]) {
  test(`${replaced ? "replacing with" : "going to"} ${to} is ${another ? "another" : "the same"} listing`, () => {
    assert.equal(isAnotherListing(FLAT, new URL(to, FLAT), replaced), another);
  });
}

test("a site is an origin, and the browser's own pages are none", () => {
  const urls = ["https://flats.example:8443/a", "file:///a.html", "chrome://settings", "", undefined];
  assert.deepEqual(urls.map(siteOf), ["https://flats.example:8443", "file://", null, null, null]);
});
