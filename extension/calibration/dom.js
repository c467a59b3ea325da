/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {HTMLElement} what
 * @param {[number, number]} point Fractions of its container.
 */
export function place(what, [x, y]) {
  what.style.left = `${x * 100}%`;
  what.style.top = `${y * 100}%`;
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
