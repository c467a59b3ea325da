import assert from "node:assert/strict";
import { test } from "node:test";
import {
  LIMITS,
  loadRules,
  RuleError,
  readRuleFile,
  ruleFile,
  saveRules,
  withRules,
} from "../../extension/shared/rules.js";

const SITE = "https://shop.example";
const PRICE = { aoi: "price", selector: ".offer", fallback: "#cost", label: "Rent", price: "b.now" };

const read = (value) => readRuleFile(new Blob([typeof value === "string" ? value : JSON.stringify(value)]));
const fileOf = (...rules) => ({ version: 1, site: SITE, rules });
const refusal = (pattern) => (error) => error instanceof RuleError && pattern.test(error.message);

function fakeStorage() {
  const stored = {};
  const local = {
    get: async (key) => ({ [key]: stored[key] }),
    set: async (items) => Object.assign(stored, items),
    remove: async (key) => delete stored[key],
  };
  globalThis.chrome = { storage: { local } };
  return stored;
}

test("an exported file reads back unchanged, also with a byte-order mark", async () => {
  const file = ruleFile(SITE, [PRICE]);
  assert.deepEqual(await read(file), fileOf(PRICE));
  assert.deepEqual(await read(`\uFEFF${JSON.stringify(file)}`), fileOf(PRICE));
});

test("names are put on one line and unknown fields are dropped", async () => {
  const { rules } = await read(fileOf({ aoi: "  <b>rent</b>\n\0per month ", selector: "p", note: "mine" }));
  assert.deepEqual(rules, [{ aoi: "<b>rent</b> per month", selector: "p" }]);
});

for (const [story, content, message] of [
  ["broken JSON", '{"version": 1,', /not valid JSON/],
  ["another kind of JSON", [PRICE], /not a rule file/],
  ["a later version", { ...fileOf(), version: 2 }, /version 2/],
  ["a blank name", fileOf(PRICE, { aoi: " ", selector: "p" }), /^Rule 2: .*name/],
  ["a missing selector", fileOf({ aoi: "price" }), /^Rule 1: "selector"/],
  ["a label that is no text", fileOf({ ...PRICE, label: 3 }), /^Rule 1: "label"/],
  ["a long name", fileOf({ ...PRICE, aoi: "n".repeat(81) }), /80 characters/],
  ["a long selector", fileOf({ ...PRICE, selector: "p".repeat(2001) }), /2000 characters/],
  ["too many rules", fileOf(...Array(201).fill(PRICE)), /200 rules/],
  ["a huge file", " ".repeat(LIMITS.fileBytes + 1), /1 MB/],
  ["endless nesting", "[".repeat(400_000) + "]".repeat(400_000), /not a rule file/],
]) {
  test(`${story} is refused with the reason`, () => assert.rejects(read(content), refusal(message)));
}

test("a file at every limit is read", async () => {
  const rule = { aoi: "n".repeat(LIMITS.name), selector: "p".repeat(LIMITS.selector) };
  assert.equal((await read(fileOf(...Array(LIMITS.rules).fill(rule)))).rules.length, LIMITS.rules);
});

test("a damaged file is refused or read as sound rules, never anything else", async () => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const junk = [
    null,
    true,
    -1,
    1,
    "",
    "\ud800",
    "__proto__",
    [],
    [null],
    {},
    { toString: 1 },
    "x".repeat(99),
  ];
  const outcomes = { read: 0, refused: 0 };
  for (let round = 0; round < 2000; round++) {
    const file = fileOf({ ...PRICE }, { ...PRICE });
    const part = [file, file.rules, file.rules[0]][random(3)];
    const keys = Object.keys(part);
    part[keys[random(keys.length)]] = junk[random(junk.length)];
    const bytes = new TextEncoder().encode(JSON.stringify(file));
    if (random(3) === 0) bytes[random(bytes.length)] = random(256);
    try {
      const result = await readRuleFile(new Blob([bytes]));
      assert.deepEqual(await read(result), result);
      for (const { aoi } of result.rules) assert.ok(aoi.isWellFormed() && aoi.length <= LIMITS.name);
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      outcomes.refused++;
    }
  }
  assert.ok(outcomes.read > 100 && outcomes.refused > 100);
});

test("tagging the same elements again renames them, and another label is another rule", () => {
  const [renamed, deposit] = [
    { ...PRICE, aoi: "rent" },
    { ...PRICE, label: "Deposit" },
  ];
  assert.deepEqual(withRules([PRICE], [renamed, deposit]), [renamed, deposit]);
});

test("storage holds the file itself, and nothing once the last rule has gone", async () => {
  const stored = fakeStorage();
  await saveRules(SITE, [PRICE]);
  assert.deepEqual(stored, { [`rules:${SITE}`]: fileOf(PRICE) });
  assert.deepEqual(await loadRules("https://other.example"), []);
  await saveRules(SITE, []);
  assert.deepEqual(stored, {});
});

test("a refused change leaves the stored rules alone", async () => {
  fakeStorage();
  await saveRules(SITE, [PRICE]);
  await assert.rejects(saveRules(SITE, [{ ...PRICE, aoi: "" }]), RuleError);
  assert.deepEqual(await loadRules(SITE), [PRICE]);
});
