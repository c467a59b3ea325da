/** Finds amounts of money in a page, and tells the price from former prices, savings and postage. */

const CODES =
  "USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|AED|SAR|kr|Kr|zł|Kč|Ft|lei|Rs|Rp|RM|TL|руб";
const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|[円元원]|(?<!\p{L})(?:${CODES})(?!\p{L})\.?)`;
const NUMBER = String.raw`\d[\d.,'’ ]*(?:[-–] ?)?`;
const MONEY = `(?:${CURRENCY} ?${NUMBER}|${NUMBER}${CURRENCY}(?: ?\\d\\d)?)`;
const HAS_MONEY = new RegExp(MONEY, "u");
const ONLY_MONEY = new RegExp(`^${MONEY}$`, "u");
const BARE_NUMBER = /^\d[\d.,' ]*[.,](\d\d|-)$/;
/** Longer texts are sentences that mention money. */
const MAX_CHARS = 60;

const ASIDE_NAME =
  /(^|[^a-z])(old|was|prev|strike|strikethrough|crossed|compare|rrp|msrp|uvp|orig|regular|before|save|saving|shipping|delivery|unit|list.?price)(ious|inal|s|price)?([^a-z]|$)/;
const ASIDE_TEXT =
  /\b(was|save|savings?|rrp|msrp|uvp|statt|reg|list price|shipping|delivery|postage|deposit|over)\b\D*\d|\d\S* off\b/i;

/** @param {Node} node */
export const textOf = (node) => (node.textContent ?? "").replace(/\s+/g, " ").trim();

/**
 * The element's id, classes and item property, in lower case, with camel case split.
 * @param {Element} element
 */
export function namesOf(element) {
  const names = ["id", "class", "itemprop", "data-testid", "data-test"].map((a) => element.getAttribute(a));
  return names
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase();
}

/**
 * @param {Element} scope
 * @returns {Element[]} The smallest elements that each show a whole amount; `scope` may be one.
 */
export function amountsIn(scope) {
  /** @type {Set<Element>} */
  const amounts = new Set();
  /** @type {(element: Element) => string} Returns the text that no amount has used up. */
  const visit = (element) => {
    if (["script", "style", "select", "noscript"].includes(element.localName)) return "";
    let rest = "";
    for (let node = element.firstChild; node; node = node.nextSibling) {
      if (node instanceof Element) rest += visit(node);
      else if (node instanceof Text) rest += node.data;
    }
    rest = rest.replace(/\s+/g, " ").slice(0, 2 * MAX_CHARS);
    if (rest.length > MAX_CHARS || !(HAS_MONEY.test(rest) || isBarePrice(element, rest))) return rest;
    amounts.add(withSymbolAndCents(element, scope));
    return "";
  };
  visit(scope);
  return [...amounts];
}

/**
 * Some sites draw the currency with CSS.
 * @param {Element} element
 * @param {string} text
 */
function isBarePrice(element, text) {
  return (
    BARE_NUMBER.test(text.trim()) && !!element.closest("[class*=price i], [id*=price i], [itemprop=price]")
  );
}

/**
 * @param {Element} amount
 * @param {Element} scope
 */
function withSymbolAndCents(amount, scope) {
  const parent = amount === scope ? null : amount.parentElement;
  if (!parent || parent.childElementCount > 4) return amount;
  const text = textOf(parent);
  return text.length < MAX_CHARS && text !== textOf(amount) && ONLY_MONEY.test(text) ? parent : amount;
}

/**
 * Whether an amount is a former price, a saving or the like, by its style, its names or the words before it.
 * @param {Element} amount
 */
export function isAside(amount) {
  const text = textOf(amount);
  const before = amount.previousElementSibling ?? amount.previousSibling;
  const lead = before ? textOf(before) : "";
  if (ASIDE_TEXT.test(lead.length > 25 || /\d/.test(lead) ? text : `${lead} ${text}`)) return true;
  // Wrappers that hold little else speak for it.
  for (let /** @type {Element | null} */ e = amount; e; e = e.parentElement) {
    if (
      e !== amount &&
      textOf(e)
        .replace(text, "")
        .search(/\d|.{25}/) >= 0
    )
      break;
    if (ASIDE_NAME.test(namesOf(e)) || getComputedStyle(e).textDecorationLine === "line-through") return true;
  }
  return false;
}

/** @param {Element} element */
export const fontSize = (element) => Number.parseFloat(getComputedStyle(element).fontSize) || 0;

/**
 * Text for screen readers is transparent or a pixel wide.
 * @param {Element} element
 */
export function isShown(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 2 && box.height > 2;
}

/**
 * @param {Element} block
 * @param {string} [usual] A selector for what the price looked like where it was tagged.
 * @returns {Element | undefined} The amount to be paid; the first of equals.
 */
export function priceIn(block, usual) {
  /** @type {((amount: Element) => number | boolean)[]} */
  const merits = [isShown, (a) => !isAside(a), (a) => !!usual && a.matches(usual), fontSize];
  let amounts = amountsIn(block);
  for (const merit of merits) {
    if (amounts.length < 2) break;
    const scores = amounts.map((amount) => Number(merit(amount)));
    const best = scores.reduce((a, b) => Math.max(a, b));
    amounts = amounts.filter((_, index) => scores[index] === best);
  }
  return amounts.length === 2 && isReduction(amounts[0], amounts[1]) ? amounts[1] : amounts[0];
}

/**
 * Where nothing else tells two plain amounts apart, a somewhat lower one is the reduced price.
 * @param {Element} from
 * @param {Element} to
 */
function isReduction(from, to) {
  const [before, after] = [from, to].map((amount) => {
    const text = textOf(amount);
    return ONLY_MONEY.test(text) ? Number(text.replace(/\D/g, "")) : Number.NaN;
  });
  return after < before && after > 0.4 * before;
}
