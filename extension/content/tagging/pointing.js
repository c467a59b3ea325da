/** Which element a pointer or a key means. */

import { parentOf, roots, shadowRootOf } from "../roots.js";
import { isOnPage, ownText } from "./essentials.js";
import { selectAll } from "./match.js";
import { amountAt } from "./target.js";

/**
 * Whether it shows a picture or text of its own.
 * @param {Element} element
 */
function isContent(element) {
  return element.matches("img, video, svg, canvas, input, select, textarea") || !!ownText(element);
}

/**
 * Nobody means a part of an icon, or only the cents of a price.
 * @param {Element} element
 */
const whole = (element) => element.closest("svg") ?? amountAt(element) ?? element;

/**
 * @param {number} clientX
 * @param {number} clientY
 * @param {Document | ShadowRoot} root
 * @returns {Element | undefined}
 */
export function elementAt(clientX, clientY, root = document) {
  const stack = root.elementsFromPoint(clientX, clientY).filter((e) => e.getRootNode() === root);
  // Cards are often covered by an invisible link: an empty one, or one stretched from the title.
  const element = stack.find((e) => {
    const { left, right, top, bottom } = e.getBoundingClientRect();
    const isInside = clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
    return isInside && !e.matches("a:empty, button:empty, html, body");
  });
  const shadow = element && shadowRootOf(element);
  return (shadow && elementAt(clientX, clientY, shadow)) ?? (element && whole(element));
}

/**
 * The next or previous piece of content; at first, the first one in view.
 * @param {Element | undefined} from
 * @param {1 | -1} direction
 */
export function neighbour(from, direction) {
  const all = selectAll(":not(html, body, svg *)", roots);
  if (direction < 0) all.reverse();
  const next = all.slice(from ? all.indexOf(from) + 1 : 0).find((e) => {
    if (from?.contains(e) || !isContent(e) || !isOnPage(e)) return false;
    const { top } = e.getBoundingClientRect();
    return from ? whole(e) !== from : top >= 0 && top < innerHeight;
  });
  return next ? whole(next) : from;
}

/**
 * The nearest ancestor that is visibly larger.
 * @param {Element} element
 */
export function wider(element) {
  const own = element.getBoundingClientRect();
  for (let e = parentOf(element); e && !e.matches("html, body"); e = parentOf(e)) {
    const box = e.getBoundingClientRect();
    if (box.width > own.width + 2 || box.height > own.height + 2) return e;
  }
  return undefined;
}

/**
 * The first child that shows.
 * @param {Element} element
 */
export function narrower(element) {
  return element.matches("svg") ? undefined : [...(shadowRootOf(element) ?? element).children].find(isOnPage);
}
