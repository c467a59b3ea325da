// Spreads a long job over frames, and repeats it after changes, no more often than the page can bear.

const MIN_PAUSE_MS = 30;
const MAX_PAUSE_MS = 1500;
/** A page that never stops changing spends one part in this many on the job. */
const PAUSE_PER_WORK = 12;
const SLICE_MS = 6;
const SLICE_WHILE_SCROLLING_MS = 0.25;
const FRAME_MS = 17;
const SCROLL_REST_MS = 100;

/** @template Result */
export class Pacer {
  /** @type {number | undefined} When the first change since the last run began happened. */
  #changedMs;
  /** @type {{job: Generator<void, Result, boolean>, changedMs: number, workMs: number} | undefined} */
  #running;
  #timer = 0;
  #notBefore = 0;
  #scrolledAt = Number.NEGATIVE_INFINITY;
  #hooks;

  /**
   * @param {object} hooks
   * @param {() => boolean} hooks.mayRun
   * @param {() => Generator<void, Result, boolean>} hooks.start After each yield it is told if it was paused.
   * @param {(result: Result, changedMs: number) => void} hooks.done
   */
  constructor(hooks) {
    this.#hooks = hooks;
  }

  changed() {
    this.#changedMs ??= Date.now();
    this.#schedule(0);
  }

  scrolled() {
    this.#scrolledAt = performance.now();
  }

  /** Finishes now what is due anyway. A run can itself bring a change to light. */
  flush() {
    for (let round = 0; round < 3; round++) this.#work(Number.POSITIVE_INFINITY);
  }

  /** @param {number} delayMs */
  #schedule(delayMs) {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      const now = performance.now();
      if (!this.#running && now < this.#notBefore) return this.#schedule(this.#notBefore - now);
      const scrolling = now - this.#scrolledAt < SCROLL_REST_MS;
      if (this.#work(scrolling ? SLICE_WHILE_SCROLLING_MS : SLICE_MS))
        this.#schedule(scrolling ? FRAME_MS : 0);
    }, delayMs);
  }

  /**
   * @param {number} sliceMs
   * @returns {boolean} Whether there is more to do.
   */
  #work(sliceMs) {
    if (!this.#hooks.mayRun()) return false;
    const started = performance.now();
    if (!this.#running) {
      if (this.#changedMs === undefined) return false;
      this.#running = { job: this.#hooks.start(), changedMs: this.#changedMs, workMs: 0 };
      this.#changedMs = undefined;
    }
    const running = this.#running;
    let step = running.job.next(true);
    for (let count = 1; !step.done && (count % 4 || performance.now() - started < sliceMs); count++) {
      step = running.job.next(false);
    }
    running.workMs += performance.now() - started;
    if (!step.done) return true;
    this.#running = undefined;
    this.#hooks.done(step.value, running.changedMs);
    const pauseMs = Math.min(Math.max(running.workMs * PAUSE_PER_WORK, MIN_PAUSE_MS), MAX_PAUSE_MS);
    this.#notBefore = performance.now() + pauseMs;
    return this.#changedMs !== undefined;
  }
}
