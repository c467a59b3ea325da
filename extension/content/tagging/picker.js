/** Tagging by pointing: hover, click, name it. */

import { roots } from "../roots.js";
import { cardsAround } from "./cards.js";
import { matches } from "./match.js";
import { createView } from "./picker-view.js";
import { elementAt, narrower, neighbour, wider } from "./pointing.js";
import { amountAt, targetFor } from "./target.js";

/** What the page must not act on while the person points. Scrolling stays. */
const WITHHELD = `click auxclick dblclick contextmenu dragstart mousedown mouseup mousemove mouseover mouseout
  pointerdown pointerup pointermove pointerover pointerout touchstart touchend
  keydown keyup keypress beforeinput input paste focusin focusout`.split(/\s+/);
const PREVENTED = /click|contextmenu|dragstart|mousedown|beforeinput|paste/;
/** Working out a rule can take a few frames, so it waits until the pointer rests. */
const REST_MS = 60;

/** @param {Element} element */
function likelyName(element) {
  if (amountAt(element)) return "price";
  if (element.closest("h1")) return "title";
  return element.matches("img, picture, video") ? "pictures" : "";
}

/**
 * @param {AbortSignal} signal Cancels the picking.
 * @returns {Promise<import("../../shared/rules.js").Rule | null>} Null if cancelled.
 */
export function pick(signal) {
  /** @type {PromiseWithResolvers<import("../../shared/rules.js").Rule | null>} */
  const { promise, resolve } = Promise.withResolvers();
  /** @type {Element[]} What was pointed at, then each wider choice, so that "narrower" can go back. */
  let trail = [];
  let timer = 0;
  let proposedName = "";
  const current = () => trail.at(-1);

  const view = createView({
    wider: widen,
    narrower: narrow,
    everyCard: preview,
    save: () => finish({ aoi: view.name.value, .../** @type {{ selector: string }} */ (preview()) }),
    cancel: () => finish(null),
  });

  function preview() {
    const element = current();
    if (!element) return undefined;
    const cards = cardsAround(element);
    const target = targetFor(element, view.everyCard.checked ? cards : []);
    const found = matches(target, roots);
    view.outlines.show(
      [element],
      found.filter((match) => match !== element),
    );
    view.describe({
      matches: found.length,
      isInList: cards.length > 0,
      canWiden: !!wider(element),
      canNarrow: trail.length > 1 || !!narrower(element),
    });
    return target;
  }

  /** @param {(Element | undefined)[]} elements */
  function setTrail(...elements) {
    trail = elements.filter((element) => !!element);
    view.outlines.show(trail.slice(-1));
    clearTimeout(timer);
    if (view.dialog.open) preview();
    else timer = window.setTimeout(preview, REST_MS);
  }

  function widen() {
    const element = current();
    if (element) setTrail(...trail, wider(element));
  }

  function narrow() {
    if (trail.length > 1) setTrail(...trail.slice(0, -1));
    else if (trail.length) setTrail(narrower(trail[0]) ?? trail[0]);
  }

  /** @param {1 | -1} direction */
  function step(direction) {
    setTrail(neighbour(current(), direction));
    current()?.scrollIntoView({ block: "nearest" });
  }

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    const element = elementAt(clientX, clientY);
    if (element !== trail[0]) setTrail(element);
  }

  function choose() {
    const element = current();
    if (!element) return;
    if (view.name.value === proposedName) view.name.value = proposedName = likelyName(element);
    preview();
    view.openForm(element);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    /** @type {Record<string, () => void>} */
    const keys = { Escape: () => finish(null), ArrowUp: widen, ArrowDown: narrow };
    if (!view.dialog.open) {
      keys.Enter = choose;
      keys.ArrowRight = () => step(1);
      keys.ArrowLeft = () => step(-1);
      keys.Tab = () => step(event.shiftKey ? -1 : 1);
    }
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {Event} event */
  function onEvent(event) {
    if (!event.isTrusted) return;
    const isOurs = event.target === view.outlines.root.host;
    event.stopImmediatePropagation();
    if (event.type === "keydown") onKey(/** @type {KeyboardEvent} */ (event));
    if (isOurs) return;
    if (PREVENTED.test(event.type)) event.preventDefault();
    if (!(event instanceof PointerEvent)) return;
    // Not "click", which a disabled control swallows.
    if (event.type === "pointerup" && event.button === 0) {
      // The page can't be hit while the form is open.
      view.closeForm();
      point(event);
      choose();
    } else if (!view.dialog.open && event.type === "pointermove") point(event);
    else if (!view.dialog.open && event.type === "pointerout" && !event.relatedTarget) setTrail();
  }

  const listening = new AbortController();

  /** @param {import("../../shared/rules.js").Rule | null} rule */
  function finish(rule) {
    listening.abort();
    clearTimeout(timer);
    view.outlines.remove();
    resolve(rule);
  }

  for (const type of WITHHELD) addEventListener(type, onEvent, { capture: true, signal: listening.signal });
  addEventListener("pagehide", () => finish(null), { signal: listening.signal });
  signal.addEventListener("abort", () => finish(null));
  return promise;
}
