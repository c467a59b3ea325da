/** Finds the description and the other main sections of a listing. */

import { cardsAround, lineage } from "./cards.js";
import { isOnPage, likeness, ownText, pageBox, ranked, SITE_PARTS } from "./essentials.js";
import { amountsIn, namesOf, textOf } from "./price.js";

/** Names for the usual sections, and the words by which a heading, an id or a class gives them away. */
const KINDS = Object.entries({
  description: /descri|beschreibung|overview(?!-)|\babout (this|the (role|job|home|property|flat))/,
  features: /feature(?!d)|highlights|amenities|ausstattung/,
  details: /\bspecs?\b|specification|\bfacts\b|attributes|characteristics|^(\w+ )?details$/,
  reviews: /reviews|bewertungen/,
  rating: /\brating|\bstars\b/,
  delivery: /delivery|shipping|versand/,
  location: /\blocation\b|\baddress\b|neighbou?rhood|\bmap\b/,
  requirements: /requirements|qualifications/,
  benefits: /\bbenefits|\bperks/,
  seller: /(?<!(top|best).?)\bseller\b|\bagent\b|landlord|employer|\bcompany\b/,
  related: /related|similar|recommend|also (like|bought|viewed)|you m(ay|ight)/,
});
const HEADINGS = "h1, h2, h3, h4";

/** @param {string} words */
const kindOf = (words) => KINDS.find(([, pattern]) => pattern.test(words))?.[0];

/** @param {Element} element */
// biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
const shownText = (element) => (element instanceof HTMLElement ? element.innerText.trim() : "");

/**
 * What a heading stands over: the widest block that it alone heads, or else what follows it.
 * @param {Element} heading
 * @param {Element[]} taken
 */
function sectionOf(heading, taken) {
  const rivals = HEADINGS.slice(0, HEADINGS.indexOf(heading.localName) + 2);
  let section = heading;
  for (const block of lineage(heading).slice(1, 5)) {
    const isShared = [...block.querySelectorAll(rivals)].some(
      (rival) => rival !== heading && isOnPage(rival),
    );
    if (isShared || taken.some((element) => block.contains(element))) break;
    section = block;
    if (shownText(block).length > 2 * textOf(heading).length + 20) break;
  }
  return textOf(section) === textOf(heading) ? section.nextElementSibling : section;
}

/**
 * @param {Element} scope The body or a card.
 * @param {Element[]} essentials The title, price and picture, which no section may overlap.
 * @param {import("./structured.js").StructuredData} [data]
 * @returns {Map<string, Element>} By name, surest first.
 */
export function findSections(scope, essentials, data) {
  /** @type {Map<string, Element>} */
  const sections = new Map();
  const top = data && essentials[0] ? pageBox(essentials[0]).top - 100 : Number.NEGATIVE_INFINITY;
  const isContent = (/** @type {Element} */ e) =>
    !e.closest(SITE_PARTS) && isOnPage(e) && pageBox(e).top >= top;
  const isFree = (/** @type {Element} */ e) =>
    [...essentials, ...sections.values()].every((other) => !other.contains(e) && !e.contains(other));
  /** @type {(name: string | undefined, element: Element | null | undefined) => void} */
  const offer = (name, element) => {
    if (!name || !element || sections.has(name) || !isFree(element) || !isContent(element)) return;
    if (shownText(element).length < (name === "description" ? 40 : data && name !== "rating" ? 15 : 1))
      return;
    if (data && name !== "related" && isInRecommendation(element)) return;
    sections.set(name, element);
  };

  for (const element of scope.querySelectorAll("[itemprop=description]:not([itemprop=review] *)")) {
    offer("description", element);
  }
  const headings = data ? [...scope.querySelectorAll(HEADINGS)].filter(isContent).slice(0, 60) : [];
  const headed = headings.map((h) => ({
    text: (ownText(h) || textOf(h)).toLowerCase(),
    section: sectionOf(h, essentials),
  }));
  for (const { text, section } of headed) if (text.length < 50) offer(kindOf(text), section);
  for (const element of scope.querySelectorAll("[id], [class], [itemprop], [data-testid], [data-test]")) {
    if (element.matches("a, button, input, label, li, svg *, h2, h3, h4")) continue;
    offer(kindOf(namesOf(element).replaceAll("_", "-").trim()), element);
  }
  for (const element of scope.querySelectorAll("address")) offer("location", element);
  if (!sections.has("description")) {
    const prose = ranked(scope.querySelectorAll("p, div"), (p) => {
      const text = p.matches("p") ? textOf(p) : ownText(p);
      if (text.length < 40 || !isContent(p)) return 0;
      return Math.min(text.length, 400) * (1 + 4 * likeness(text, data?.descriptions ?? []));
    });
    for (const paragraph of prose.slice(0, 5)) {
      const block = paragraph.parentElement;
      if (block?.querySelector(":scope > p + p")) offer("description", block);
      offer("description", paragraph);
    }
  }
  for (const list of scope.querySelectorAll(data ? "dl, table:has(th)" : "dl, table, ul"))
    offer("details", list);
  const title = essentials[0] ? textOf(essentials[0]) : "";
  for (const { text, section } of headed) {
    // Other headings name their own section, unless they speak of this one listing.
    const isGeneral = /^[\p{L}&'’ -]{3,30}$/u.test(text) && !kindOf(text) && likeness(text, [title]) < 0.3;
    if (isGeneral && section && isReadingMatter(section)) offer(text, section);
  }
  return sections;
}

/**
 * Menus and forms have headings too.
 * @param {Element} section
 */
function isReadingMatter(section) {
  const linked = [...section.querySelectorAll("a, button")].map(shownText).join("").length;
  return !section.querySelector("input, textarea") && shownText(section).length > 30 + 2 * linked;
}

/** @param {Element} element */
function isInRecommendation(element) {
  return (
    cardsAround(element).filter((card) => card.querySelector("img") && amountsIn(card).length).length > 1
  );
}
