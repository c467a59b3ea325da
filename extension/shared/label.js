// How the glance card, folds and Compare set out an area.

export const IN_FRAMES = "Areas inside a frame are not copied.";

/** A longer first line is prose, and is not set off. */
const MAX_LEAD_CHARS = 48;

/**
 * An area's name as a heading: "living-together" becomes "Living together".
 * @param {string} aoi
 */
export const labelOf = (aoi) =>
  aoi.replace(/(?<=\p{L})[-_](?=\p{L})/gu, " ").replace(/^./u, (first) => first.toUpperCase());

/** @param {string} text An excerpt's. */
export const linesOf = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line, index) => ({ line, isLead: !index && line.length <= MAX_LEAD_CHARS }));
