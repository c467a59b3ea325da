import assert from "node:assert/strict";
import { test } from "node:test";
import {
  contains,
  EVERYWHERE,
  intersection,
  isEmpty,
  overlaps,
  toBox,
  union,
} from "../../extension/content/measure/rect.js";

/** @type {(left: number, top: number, right: number, bottom: number) => typeof EVERYWHERE} */
const rect = (left, top, right, bottom) => ({ left, top, right, bottom });
const card = rect(0, 0, 100, 50);

test("intersection and union", () => {
  assert.deepEqual(intersection(card, rect(60, -10, 200, 20)), rect(60, 0, 100, 20));
  assert.deepEqual(union(card, rect(60, -10, 200, 20)), rect(0, -10, 200, 50));
  assert.deepEqual(intersection(card, EVERYWHERE), card);
});

test("rectangles that are apart, a pixel wide or not numbers are empty", () => {
  assert.ok(isEmpty(intersection(card, rect(200, 200, 300, 300))));
  assert.ok(isEmpty(rect(0, 0, 1, 100)));
  assert.ok(isEmpty(rect(0, 0, Number.NaN, 100)));
  assert.ok(!isEmpty(card));
});

test("neighbours that share an edge, give or take rounding, don't overlap", () => {
  assert.ok(!overlaps(card, rect(99.7, 0, 200, 50)));
  assert.ok(overlaps(card, rect(98, 0, 200, 50)));
});

test("containing allows for rounding, and for no more", () => {
  assert.ok(contains(card, rect(-0.3, 0, 100.3, 50)));
  assert.ok(!contains(card, rect(0, 0, 100, 52)));
});

test("a box is rounded, and never without size, which the bridge would refuse", () => {
  assert.deepEqual(toBox(rect(1.234, 2, 11.234, 2)), [1.23, 2, 10, 0.01]);
});
