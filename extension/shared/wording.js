// Phrases that several messages share.

/**
 * Such as "1 trial" or "3 trials".
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Such as "map, price and 2 more".
 * @param {string[]} names
 * @param {number} most How many are named.
 */
export function listed(names, most) {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
