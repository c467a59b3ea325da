// Decides when the frame is measured, and reports its layout and its scrolling.

import { FRAME } from "../tags.js";
import { round } from "./rect.js";
import { scan } from "./scan.js";

const MIN_PAUSE_MS = 30;
const MAX_PAUSE_MS = 1500;
/** A page that never stops changing spends one part in this many on being measured. */
const PAUSE_PER_WORK = 12;
const SLICE_MS = 6;
const SLICE_WHILE_SCROLLING_MS = 0.4;
const SCROLL_REST_MS = 100;

/** These can move or uncover something without any change to the DOM. */
const LAYOUT_EVENTS = [
  ...["load", "toggle", "change", "focusin", "focusout", "pointerover"],
  ...["transitionend", "animationend", "contentvisibilityautostatechange", "fullscreenchange"],
];

export class Reporter {
  /** @type {import("./scan.js").Measurement | undefined} */
  measurement;
  /** @type {number | undefined} When the first change since the last scan began happened. */
  #changedMs;
  /** @type {{job: ReturnType<typeof scan>, layers: import("./layers.js").Layer[], changedMs: number, workMs: number} | undefined} */
  #running;
  #timer = 0;
  #notBefore = 0;
  #scrolledAt = Number.NEGATIVE_INFINITY;
  #sentLayout = "";
  /** @type {Map<number, string>} */
  #sentOffsets = new Map();
  /** @type {WeakMap<object, number>} */
  #frameTokens = new WeakMap();
  #tags;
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
    this.#tags = tags;
    this.#send = send;
    this.#onMoved = onMoved;
    this.#signal = signal;
    const changed = () => this.changed();
    const resizes = new ResizeObserver(changed);
    resizes.observe(document.documentElement);
    signal.addEventListener("abort", () => resizes.disconnect());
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
    for (const type of LAYOUT_EVENTS) root.addEventListener(type, () => this.changed(), options);
    this.changed();
  }

  changed() {
    this.#changedMs ??= Date.now();
    this.#schedule(Math.max(this.#notBefore - performance.now(), 0));
  }

  /** The bridge knows nothing of this frame yet. */
  resend() {
    this.#sentLayout = "";
    this.#sentOffsets.clear();
    if (this.measurement) this.#report(this.measurement, Date.now());
  }

  /** Finishes now what is due anyway. False if the frame can't be measured yet. */
  flush() {
    for (let round = 0; round < 3 && (this.#running || this.#changedMs); round++) this.#work(Infinity);
    return document.readyState !== "loading";
  }

  /** @param {number} delayMs */
  #schedule(delayMs) {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      if (!this.#running && performance.now() < this.#notBefore)
        return this.#schedule(this.#notBefore - performance.now());
      const scrolling = performance.now() - this.#scrolledAt < SCROLL_REST_MS;
      this.#work(scrolling ? SLICE_WHILE_SCROLLING_MS : SLICE_MS);
      if (this.#running) this.#schedule(scrolling ? 17 : 0);
    }, delayMs);
  }

  /** @param {number} sliceMs */
  #work(sliceMs) {
    if (this.#signal.aborted || (document.hidden && this.measurement) || document.readyState === "loading")
      return;
    const started = performance.now();
    if (!this.#running) {
      if (this.#changedMs === undefined) return;
      this.#tags.retag();
      this.#running = {
        job: scan(this.#tags, this.#frameTokens),
        layers: [],
        changedMs: this.#changedMs,
        workMs: 0,
      };
      this.#changedMs = undefined;
    }
    const running = this.#running;
    for (const layer of running.layers) layer.measure();
    let step = running.job.next();
    for (let count = 1; !step.done; step = running.job.next(), count++) {
      running.layers = step.value;
      if (count % 8 === 0 && performance.now() - started > sliceMs) break;
    }
    if (step.done) {
      this.#running = undefined;
      this.measurement = step.value;
      // The layout is dated to when it changed, and the bridge waits for it before it books a fixation.
      this.#report(step.value, running.changedMs);
    }
    running.workMs += performance.now() - started;
    if (!step.done) return;
    this.#notBefore =
      performance.now() + Math.min(Math.max(running.workMs * PAUSE_PER_WORK, MIN_PAUSE_MS), MAX_PAUSE_MS);
    if (this.#changedMs) this.changed();
  }

  /**
   * @param {import("./scan.js").Measurement} measurement
   * @param {number} t_ms
   */
  #report({ layout }, t_ms) {
    const hasAois = layout.elements.length + layout.frames.length > 0;
    if (FRAME && !hasAois && !this.#sentLayout) return;
    this.#reportOffsets();
    const text = JSON.stringify(layout);
    if (text === this.#sentLayout) return;
    this.#sentLayout = text;
    this.#send({ type: "layout", t_ms, frame: FRAME, ...layout });
    // No API tells a parent which of its iframes a frame is in.
    if (FRAME) parent.postMessage({ gazevoteFrame: FRAME }, "*");
  }

  /** @param {Event} event */
  #scrolled({ target }) {
    this.#scrolledAt = performance.now();
    // A script can scroll what the person can't, and that has no layer.
    if (target !== document && !this.measurement?.layers.some((layer) => layer.element === target))
      this.changed();
    if (this.#sentLayout) this.#reportOffsets();
  }

  #reportOffsets() {
    const offsets = [];
    for (const layer of this.measurement?.layers ?? []) {
      const { x, y } = layer.measure().offset;
      const offset = [layer.id, round(x), round(y)];
      if (this.#sentOffsets.get(layer.id) !== String(offset)) offsets.push(offset);
      this.#sentOffsets.set(layer.id, String(offset));
    }
    if (this.#sentOffsets.size > 10_000) this.#sentOffsets.clear();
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
