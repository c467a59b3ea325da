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
 * Whether it hides what is behind it. An invisible click-catcher does not.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function paints(element, style) {
  if (PICTURES.has(element.localName) || hasBackground(style)) return true;
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text && node.data.trim()) return true;
  }
  return ["::before", "::after"].some((pseudo) => {
    const generated = getComputedStyle(element, pseudo);
    return generated.content !== "none" && (generated.content.trim().length > 3 || hasBackground(generated));
  });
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
 * The protocol's shape of an element that doesn't fill its bounding box, because it is turned or round.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMMatrix | null} transform
 * @param {number} width Of the bounding box.
 * @param {number} height
 */
export function shapeOf(element, style, transform, width, height) {
  const turned = transform && Math.abs(transform.b) + Math.abs(transform.c) > 1e-3;
  const radius = style.borderRadius;
  const size = radius.includes(" ") ? 0 : Number.parseFloat(radius);
  if (!(element instanceof HTMLElement) || !(turned || size > 6)) return undefined;
  const { offsetWidth, offsetHeight } = element;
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
      ])
    : new DOMMatrix().scale(1 / offsetWidth, 1 / offsetHeight);
  const { a, b, c, d } = toBox.scale(offsetWidth, offsetHeight).inverse();
  const shape = [a, b, c, d, ...radii.map((share) => Math.min(share, 1))].map(
    (value) => round(value * 100) / 100,
  );
  return shape.every((value) => Math.abs(value) < 1e6) ? shape : undefined;
}
