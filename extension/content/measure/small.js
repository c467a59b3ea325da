// What counts is what a person sees. For things too small for gaze to tell from their surroundings,
// the browser's own hit test decides instead. These are all such exceptions.

const ICON_PX = 60;
const BAR_PX = 120;
const STRIP_PX = 20;
const STRIP_LENGTH_PX = 600;

/**
 * A link or button of an icon's size counts even while its opacity is 0.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isIconControl(element, style) {
  if (!/^(a|button)$/.test(element.localName) || style.pointerEvents === "none") return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) <= ICON_PX;
}

/**
 * A transparent bar with something in it, such as a header over a picture, covers all of its box.
 * So does a long, thin strip.
 * @param {import("./walk.js").Box} box
 */
export function isNarrowCover({ element, style, whole }) {
  const [width, height] = [whole.right - whole.left, whole.bottom - whole.top];
  const isBar = element.firstElementChild && Math.min(width, height) <= BAR_PX;
  const isStrip = height <= STRIP_PX && width >= STRIP_LENGTH_PX;
  return Boolean(isBar || isStrip) && style.pointerEvents !== "none";
}
