// The document and its shadow roots, open and closed.

/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set([document]);

/** @type {WeakSet<Node>} The hosts of the extension's own overlays, which are no part of the page. */
export const ownHosts = new WeakSet();

// Asking Chrome for a closed root is slow, and only these elements and custom ones can have a root.
const MAY_HOST = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/**
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowRootOf(element) {
  if (element.shadowRoot) return element.shadowRoot;
  if (!(element instanceof HTMLElement) || !MAY_HOST.test(element.localName)) return null;
  return ownHosts.has(element) ? null : chrome.dom.openOrClosedShadowRoot(element);
}

/**
 * The element that this one is rendered in.
 * @param {Element} element
 */
export function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}
