// Notices when the frame may have changed, and reports its layout and its scrolling.

import { FRAME } from "../tags.js";
import { AnimationWatch } from "./animations.js";
import { isAlike } from "./content.js";
import { noteToggle } from "./order.js";
import { Pacer } from "./pacer.js";
import { round } from "./rect.js";
import { covered, scan } from "./scan.js";
import { Tickers } from "./tickers.js";
import { Ticks } from "./ticks.js";

/** These can move or uncover something without any change to the DOM. */
const LAYOUT_EVENTS = [
  ...["load", "error", "toggle", "change", "slotchange", "focusin", "focusout", "pointerover", "pointerout"],
  ...["click", "animationstart", "animationend", "contentvisibilityautostatechange", "fullscreenchange"],
];

export class Reporter {
  /** @type {import("./scan.js").Measurement | undefined} */
  measurement;
  #sentLayout = "";
  /** @type {number[][]} */
  #sentContent = [];
  /** @type {Set<string>} */
  #sentOffsets = new Set();
  /** @type {WeakMap<object, number>} */
  #frameTokens = new WeakMap();
  /** @type {import("./scan.js").Cover | undefined} */
  #cover;
  #begun = false;
  #needsScan = true;
  #ticks = new Ticks();
  #tickers = new Tickers();
  #animations;
  #pacer;
  #send;
  #onMoved;
  #signal;

  /**
   * @param {import("../tags.js").Tags} tags
   * @param {(message: object) => void} send
   * @param {() => void} onMoved
   * @param {AbortSignal} signal
   */
  constructor(tags, send, onMoved, signal) {
    this.#pacer = new Pacer({
      mayRun: () => !signal.aborted && !(document.hidden && this.measurement) && this.#isReady(),
      start: () => this.#measure(tags),
      done: (measurement, changedMs) => {
        if (measurement === this.measurement) return;
        this.measurement = measurement;
        // The layout is dated to when it changed, and the bridge waits for it before it books a fixation.
        this.#report(measurement, changedMs);
      },
    });
    this.#send = send;
    this.#onMoved = onMoved;
    this.#signal = signal;
    const changed = () => this.changed();
    this.#animations = new AnimationWatch(changed, signal);
    tags.takeEdit = (record) => {
      this.#pacer.changed();
      return record.attributeName ? this.#tickers.note(record.target) : this.#ticks.note(record);
    };
    const resizes = new ResizeObserver(changed);
    resizes.observe(document.documentElement);
    // A script can change a style sheet without touching the DOM.
    const shifts = new PerformanceObserver((list) => {
      if (!list.getEntries().every((shift) => this.#ticks.explains(/** @type {object} */ (shift)))) changed();
    });
    shifts.observe({ type: "layout-shift" });
    for (const observer of [resizes, shifts]) signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("resize", changed, { signal });
    addEventListener("message", (event) => this.#meetFrame(event), { signal, capture: true });
    document.addEventListener("readystatechange", changed, { signal });
    document.addEventListener("visibilitychange", changed, { signal });
    document.fonts.addEventListener("loadingdone", changed, { signal });
  }

  /**
   * Most events stop at a shadow root, so each needs listeners of its own.
   * @param {Document | ShadowRoot} root
   */
  listenTo(root) {
    const options = { signal: this.#signal, capture: true, passive: true };
    root.addEventListener("scroll", (event) => this.#scrolled(event), options);
    root.addEventListener("beforetoggle", noteToggle, options);
    for (const type of LAYOUT_EVENTS) root.addEventListener(type, () => this.changed(), options);
    const eased = (/** @type {Event} */ { target }) =>
      this.#tickers.note(target) ? this.#pacer.changed() : this.changed();
    root.addEventListener("transitionend", eased, options);
    this.changed();
  }

  /** Whether a child frame has areas of its own. */
  get hasTaggedFrames() {
    return Boolean(this.measurement?.layout.frames.length);
  }

  changed() {
    this.#needsScan = true;
    this.#pacer.changed();
  }

  /** @param {import("./scan.js").Cover | undefined} cover */
  cover(cover) {
    if (JSON.stringify(cover) === JSON.stringify(this.#cover)) return;
    this.#cover = cover;
    if (this.measurement) this.#report(this.measurement, Date.now());
  }

  /** The bridge knows nothing of this frame yet. */
  resend() {
    this.#sentLayout = "";
    this.#sentOffsets.clear();
    if (this.measurement) this.#report(this.measurement, Date.now());
  }

  /** Finishes now what is due anyway. False if the frame can't be measured yet. */
  flush() {
    this.#animations.check();
    this.#pacer.flush();
    return this.#isReady();
  }

  /** The site's rules are in force. Had they come in the middle of a scan, it would miss some AOIs. */
  begin() {
    this.#begun = true;
    this.changed();
  }

  /**
   * @param {import("../tags.js").Tags} tags
   * @returns {ReturnType<typeof scan>} The last measurement, if it still holds.
   */
  *#measure(tags) {
    tags.retag();
    const last = this.measurement;
    const mayHold = last && !this.#needsScan;
    if (mayHold && this.#ticks.leaveAsMeasured(last.extents) && this.#tickers.leaveAsMeasured()) return last;
    this.#needsScan = false;
    this.#ticks.forget();
    this.#animations.restart();
    const judgeTickers = this.#tickers.restart();
    const next = yield* scan(tags, this.#frameTokens);
    judgeTickers(next.boxes.length === last?.boxes.length);
    return next;
  }

  #isReady() {
    return this.#begun && document.readyState !== "loading";
  }

  /**
   * @param {import("./scan.js").Measurement} measurement
   * @param {number} t_ms
   */
  #report(measurement, t_ms) {
    const { layout, content } = this.#cover ? covered(measurement, this.#cover) : measurement;
    const hasAois = layout.elements.length + layout.frames.length + layout.item_boxes.length > 0;
    if (FRAME && !hasAois && !this.#sentLayout) return;
    this.#reportOffsets();
    const text = JSON.stringify(layout);
    if (text === this.#sentLayout && isAlike(this.#sentContent, content)) return;
    this.#sentLayout = text;
    this.#sentContent = content;
    this.#send({ type: "layout", t_ms, frame: FRAME, ...layout, content });
    // No API tells a parent which of its iframes a frame is in.
    if (FRAME) parent.postMessage({ gazevoteFrame: FRAME }, "*");
  }

  /** @param {Event} event */
  #scrolled({ target }) {
    this.#pacer.scrolled();
    // A script can scroll what the person can't, and that has no layer.
    const isTarget = (/** @type {import("./layers.js").Layer} */ layer) =>
      layer.kind === "scroller" && layer.element === target;
    if (target !== document && !this.measurement?.layers.some(isTarget)) this.changed();
    if (this.#sentLayout) this.#reportOffsets();
  }

  #reportOffsets() {
    const all = (this.measurement?.layers ?? []).map((layer) => {
      const { x, y } = layer.measure().offset;
      return [layer.id, round(x), round(y)];
    });
    const offsets = all.filter((offset) => !this.#sentOffsets.has(String(offset)));
    // The bridge forgets a layer that has gone, so it is forgotten here too.
    this.#sentOffsets = new Set(all.map(String));
    if (offsets.length) this.#send({ type: "scroll", t_ms: Date.now(), frame: FRAME, offsets });
    this.#onMoved();
  }

  /** @param {MessageEvent} event */
  #meetFrame(event) {
    const token = event.data?.gazevoteFrame;
    if (!Number.isSafeInteger(token) || token <= 0 || !event.source) return;
    event.stopImmediatePropagation();
    if (this.#frameTokens.get(event.source) === token) return;
    this.#frameTokens.set(event.source, token);
    this.changed();
  }
}
