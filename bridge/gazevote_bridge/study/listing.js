// Runs in every frame before a listing's own scripts. It tells when the listing is shown and when it is
// ended, and keeps the participant on it.

// On a screen of the study too, a reload would lose what has been typed.
addEventListener(
  "keydown",
  (event) => {
    const reloads = event.key === "F5" || ((event.ctrlKey || event.metaKey) && /^r$/i.test(event.key));
    if (reloads) event.preventDefault();
  },
  true,
);

if (!["data:", "chrome-extension:"].includes(location.protocol) || window !== top) {
  /** A page without areas is taken as shown this long after its markup, even if a picture never comes. */
  const PATIENCE_MS = 3000;
  const study = /** @type {any} */ (window);
  /** @type {(what: string, t_ms: number) => void} */
  const tell = (what, t_ms) => study.gazevoteStudy(what, performance.timeOrigin + t_ms);
  // A frame has the keyboard only after a click in it.
  let shown = window !== top;
  let hasAreas = false;
  let touched = false;
  let parsed_ms = Number.POSITIVE_INFINITY;
  addEventListener("DOMContentLoaded", () => {
    parsed_ms = performance.now();
  });

  /** @param {number} t_ms */
  const followLoading = (t_ms) => {
    // The extension keeps the page transparent until it is adapted, but gives up after a moment.
    // Paused, its animation lasts until the extension ends it.
    for (const animation of document.documentElement?.getAnimations() ?? []) {
      if (animation.id === "gazevote-veil") animation.pause();
    }
    const veiled = !document.body || getComputedStyle(document.documentElement).opacity === "0";
    if (!hasAreas && document.querySelector("[data-aoi]")) {
      hasAreas = true;
      tell("areas", t_ms);
    }
    const loaded = document.readyState === "complete" || t_ms > parsed_ms + PATIENCE_MS;
    if (!shown && !veiled && (hasAreas || loaded)) {
      shown = true;
      tell("shown", t_ms);
    }
    if (!shown || !hasAreas) requestAnimationFrame(followLoading);
  };
  if (window === top) requestAnimationFrame(followLoading);

  // Only the page shows whether there was anything to gather on a card, or high enough to fold.
  const adaptations = new MutationObserver((records) => {
    const hasCard = document.documentElement?.lastElementChild?.localName === "gazevote-glance";
    if (!hasCard && !records.some((record) => record.attributeName)) return;
    study.gazevoteStudy("style", hasCard ? "glance" : "fold");
    adaptations.disconnect();
  });
  adaptations.observe(document, { subtree: true, childList: true, attributeFilter: ["data-aoi-folded"] });

  /** @param {KeyboardEvent} event */
  const takeKey = (event) => {
    if (event.key !== " " || !event.isTrusted || study.gazevoteMarking) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (shown && event.type === "keydown" && !event.repeat) tell("ended", event.timeStamp);
  };
  addEventListener("keydown", takeKey, true);
  addEventListener("keyup", takeKey, true);

  // A trial is one listing, so links, forms and scripts lead nowhere.
  /** @param {Event} event */
  const stay = (event) => {
    const leaves = (/** @type {EventTarget} */ target) =>
      target instanceof HTMLAnchorElement && !target.getAttribute("href")?.startsWith("#");
    if (event.type === "submit" || event.composedPath().some(leaves)) event.preventDefault();
  };
  for (const type of ["click", "auxclick", "submit"]) addEventListener(type, stay, true);
  study.open = () => null;

  /** @param {Event} event */
  const touch = (event) => {
    touched ||= event.isTrusted;
  };
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, touch, { capture: true });

  /** @param {NavigateEvent} event */
  const refuseToLeave = (event) => {
    const to = new URL(event.destination.url);
    if (!event.destination.sameDocument) {
      // A page without areas may be a redirect, or a cookie wall in front of the listing.
      if (shown && hasAreas) event.preventDefault();
      return;
    }
    // A single-page app changes its content whether or not its address may follow.
    const route = (/** @type {URL | Location} */ url) =>
      url.pathname + (/^#[/!]/.test(url.hash) ? url.hash : "");
    const newQuery = event.navigationType !== "replace" && to.search !== location.search;
    if (shown && hasAreas && touched && (route(to) !== route(location) || newQuery)) {
      study.gazevoteStudy("left", to.href);
    }
  };
  if (window === top) navigation.addEventListener("navigate", refuseToLeave);
}
