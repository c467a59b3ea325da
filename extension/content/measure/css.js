// What an element's computed style means for where it is painted, and whether it can be seen.

import { round } from "./rect.js";

const PICTURES = new Set([
  "img",
  "svg",
  "video",
  "canvas",
  "iframe",
  "object",
  "embed",
  "select",
  "textarea",
]);
const SEE_THROUGH_ALPHA = 0.1;

/**
 * @param {CSSStyleDeclaration} style
 * @returns {boolean} Whether fixed descendants are laid out inside it, which also makes it a stacking context.
 */
export function holdsFixed(style) {
  return (
    `${style.transform}${style.translate}${style.rotate}${style.scale}${style.filter}` !==
      "nonenonenonenonenone" ||
    style.backdropFilter !== "none" ||
    style.perspective !== "none" ||
    /transform|filter|perspective|paint|layout|strict|content/.test(style.willChange + style.contain)
  );
}

/**
 * Whether it is a stacking context for a reason other than z-index, opacity and `holdsFixed`.
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 */
export function isolates(style, position) {
  return (
    position === "fixed" ||
    position === "sticky" ||
    `${style.isolation} ${style.mixBlendMode} ${style.clipPath} ${style.maskImage}` !==
      "auto normal none none" ||
    style.willChange.includes("opacity")
  );
}

/**
 * The style of generated content that dims the whole viewport, as behind many menus and dialogs.
 * @param {Element} element
 */
export function veilOf(element) {
  return generated(element).find(
    (style) =>
      style.position === "fixed" &&
      `${style.visibility} ${style.opacity !== "0"} ${style.display}` === "visible true block" &&
      Number.parseFloat(style.width) >= 0.95 * innerWidth &&
      Number.parseFloat(style.height) >= 0.95 * innerHeight &&
      hasBackground(style) &&
      style.pointerEvents !== "none",
  );
}

/** @param {Element} element */
function generated(element) {
  const styles = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
  return styles.filter((style) => style.content !== "none");
}

/**
 * Whether it hides what is behind it. An invisible click-catcher does not.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function paints(element, style) {
  if (PICTURES.has(element.localName) || hasBackground(style)) return true;
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text && node.data.trim()) return true;
  }
  return generated(element).some((style) => /[^"\s]/.test(style.content) || hasBackground(style));
}

/** @param {CSSStyleDeclaration} style */
export function hasBackground(style) {
  const alpha = /(?:^rgba\(.*,|\/) ?([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1;
  return (
    Number(alpha) > SEE_THROUGH_ALPHA || style.backgroundImage !== "none" || style.backdropFilter !== "none"
  );
}

/**
 * The transform from the element to the viewport, less its translation.
 * @param {DOMMatrix | null} outer
 * @param {CSSStyleDeclaration} style
 */
export function transformOf(outer, style) {
  const [scaleX = 1, scaleY = scaleX] = style.scale === "none" ? [] : style.scale.split(" ").map(Number);
  return new DOMMatrix()
    .multiply(outer ?? undefined)
    .rotate(Number.parseFloat(style.rotate) || 0)
    .scale(scaleX, scaleY)
    .multiply(new DOMMatrix(style.transform));
}

/**
 * From an element's own pixels to the viewport's.
 * @param {Element} element
 * @param {DOMMatrix | null} transform
 */
export function scaleOf({ currentCSSZoom }, transform) {
  const { a = 1, b = 0, c = 0, d = 1 } = transform ?? {};
  return { x: Math.hypot(a, b) * currentCSSZoom, y: Math.hypot(c, d) * currentCSSZoom };
}

/**
 * The protocol's shape of an element that doesn't fill its bounding box, because it is turned or round.
 * @param {import("./walk.js").Box} box
 */
export function shapeOf({ element, style, transform, whole }) {
  const [width, height] = [whole.right - whole.left, whole.bottom - whole.top];
  const turned = transform && Math.abs(transform.b) + Math.abs(transform.c) > 1e-3;
  const radius = style.borderRadius;
  const size = radius.includes(" ") ? 0 : Number.parseFloat(radius);
  if (!(element instanceof HTMLElement) || !(turned || size > 6)) return undefined;
  const { offsetWidth, offsetHeight, currentCSSZoom } = element;
  const shortest = Math.min(size, offsetWidth / 2, offsetHeight / 2);
  const radii = [offsetWidth, offsetHeight].map((side) =>
    radius.endsWith("%") ? size / 50 : (2 * shortest) / side,
  );
  const toBox = turned
    ? new DOMMatrix([
        transform.a / width,
        transform.b / height,
        transform.c / width,
        transform.d / height,
        0,
        0,
      ]).scale(currentCSSZoom)
    : new DOMMatrix().scale(1 / offsetWidth, 1 / offsetHeight);
  const { a, b, c, d } = toBox.scale(offsetWidth, offsetHeight).inverse();
  const shape = [a, b, c, d, ...radii.map((share) => Math.min(share, 1))].map(
    (value) => round(value * 100) / 100,
  );
  return shape.every((value) => Math.abs(value) < 1e6) ? shape : undefined;
}
