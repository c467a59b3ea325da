// Sorts and exports the pages' texts.

/** Groups of three digits may be set off by a comma, a point, a space or an apostrophe. */
const NUMBER = String.raw`[-−]?(?:[1-9]\d{0,2}(?:,\d\d(?=,))*(?:[,.'’\s]\d{3}(?!\d))+|\d+)(?:[.,]\d+)?`;
const CURRENCY = String.raw`(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|kr|Rs)\b\.?|zł|Kč|円|元)`;
const AMOUNT = new RegExp(`${CURRENCY} ?(${NUMBER})|(${NUMBER})(?:[.,][-–])? ?${CURRENCY}`, "u");
/** A number that comes later belongs to a sentence. */
const LEADING_NUMBER = new RegExp(String.raw`^\D{0,24}?(${NUMBER})`, "u");

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

/**
 * The first amount of money in a text, or else the number that it begins with.
 * @param {string} text
 */
export function numberIn(text) {
  // A line break must not pass for a space between thousands.
  const line = text.replaceAll("\n", " · ");
  const [, ...groups] = line.match(AMOUNT) ?? line.match(LEADING_NUMBER) ?? [];
  const written = groups.find(Boolean)?.replace("−", "-");
  if (!written) return undefined;
  const [, whole, mark = "", last = ""] = written.match(/^(.*?)(?:([.,])(\d+))?$/) ?? [];
  const isThousands = last.length === 3 && /^-?[1-9]\d{0,2}(\D|$)/.test(whole) && !hasOtherMark(whole, mark);
  return Number(whole.replace(/[^-\d]/g, "") + (isThousands ? last : `.${last}0`));
}

/**
 * @param {string} whole
 * @param {string} mark
 */
const hasOtherMark = (whole, mark) => whole.includes(mark === "." ? "," : ".");

/**
 * Sorts by number if most of the texts have one. Those with nothing to sort by come last either way.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string} textOf
 * @param {boolean} descending
 */
export function sortedByText(rows, textOf, descending) {
  const all = rows.map((row) => ({ row, text: textOf(row), number: numberIn(textOf(row)) }));
  const filled = all.filter(({ text }) => text);
  const numbered = filled.filter(({ number }) => number !== undefined);
  const isNumeric = 2 * numbered.length > filled.length;
  const sorted = (isNumeric ? numbered : filled).sort((a, b) => {
    const order = isNumeric ? Number(a.number) - Number(b.number) : collator.compare(a.text, b.text);
    return descending ? -order : order;
  });
  return [...new Set([...sorted, ...filled, ...all])].map(({ row }) => row);
}

/**
 * A spreadsheet would run a cell that begins like a formula, so such a one gets an apostrophe.
 * One that expects semicolons ignores the quotes, and begins a cell after each semicolon and line break too.
 * @param {string[][]} rows
 */
export function toCsv(rows) {
  /** @param {string} text */
  const cell = (text) =>
    `"${text.replace(/(?<=^|[;\t\n\r])(?=[\s"]*[-=+@＝＋－＠])/g, "'").replaceAll('"', '""')}"`;
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
