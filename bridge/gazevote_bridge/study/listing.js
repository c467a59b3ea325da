// Runs in every frame before a listing's own scripts: it tells when the listing is shown, and when it is ended.
if (!["data:", "chrome-extension:"].includes(location.protocol) || window !== top) {
  const study = /** @type {any} */ (window);
  /** @type {(what: string, t_ms: number) => void} */
  const tell = (what, t_ms) => study.gazevoteStudy(what, performance.timeOrigin + t_ms);
  // A frame has the keyboard only after a click in it.
  let shown = window !== top;

  /** @param {number} t_ms */
  const awaitShown = (t_ms) => {
    // The extension keeps the page transparent until it is adapted.
    const veiled = !document.body || getComputedStyle(document.documentElement).opacity === "0";
    shown = !veiled && (document.readyState === "complete" || document.querySelector("[data-aoi]") !== null);
    if (shown) tell("shown", t_ms);
    else requestAnimationFrame(awaitShown);
  };
  if (!shown) requestAnimationFrame(awaitShown);

  /** @param {KeyboardEvent} event */
  const takeSpace = (event) => {
    if (event.key !== " " || !event.isTrusted || study.gazevoteMarking) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (shown && event.type === "keydown" && !event.repeat) tell("ended", event.timeStamp);
  };
  addEventListener("keydown", takeSpace, true);
  addEventListener("keyup", takeSpace, true);

  // A trial is one listing, so links and forms lead nowhere.
  /** @param {Event} event */
  const stay = (event) => {
    const leaves = (/** @type {EventTarget} */ target) =>
      target instanceof HTMLAnchorElement && !target.getAttribute("href")?.startsWith("#");
    if (event.type === "submit" || event.composedPath().some(leaves)) event.preventDefault();
  };
  for (const type of ["click", "auxclick", "submit"]) addEventListener(type, stay, true);
}
