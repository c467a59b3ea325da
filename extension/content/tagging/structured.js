/** What a page tells search engines about its listing: JSON-LD, microdata and Open Graph. */

const LISTING =
  /^(Product|ProductGroup|Vehicle|Car|Book|JobPosting|RealEstateListing|Apartment|House|SingleFamilyResidence|Accommodation|VacationRental|Hotel)$/;

/** @returns {any[]} */
function linkedListings() {
  return [...document.querySelectorAll('script[type="application/ld+json"]')]
    .flatMap((script) => {
      try {
        return JSON.parse(script.textContent ?? "");
      } catch {
        return [];
      }
    })
    .flatMap((item) => item?.["@graph"] ?? item?.mainEntity ?? item)
    .filter((item) =>
      [item?.["@type"]].flat().some((type) => typeof type === "string" && LISTING.test(type)),
    );
}

/** @param {string} selector */
const contents = (selector) => [...document.querySelectorAll(selector)].map((e) => e.getAttribute("content"));

/** @param {unknown[]} values */
const texts = (values) =>
  values
    .flat()
    .filter((value) => value && ["string", "number"].includes(typeof value))
    .map(String);

export function structuredData() {
  const listings = linkedListings();
  const item = listings.length === 1 ? listings[0] : {};
  const offer = [item.offers].flat()[0];
  const salary = item.baseSalary?.value;
  return {
    isOneListing: listings.length === 1 || /product(?!\.group)/.test(contents('[property="og:type"]').join()),
    titles: texts([item.name, item.title, contents('[property="og:title"]'), document.title]),
    prices: texts([
      offer?.price ?? offer?.lowPrice,
      salary?.value ?? salary?.minValue,
      contents('[property$=":price:amount"]'),
      contents("[itemprop=price]")[0],
    ]).map(Number.parseFloat),
    pictures: texts([item.image?.url ?? item.image, contents('[property="og:image"]')]),
    descriptions: texts([item.description, contents('[property="og:description"], [name=description]')]),
  };
}

/** @typedef {ReturnType<typeof structuredData>} StructuredData */
