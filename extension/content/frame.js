// The extension's work in one frame, from when its site is switched on until the signal aborts.

import { saveSettings, watchSettings } from "../shared/settings.js";
import { reportClicks } from "./clicks.js";
import { Copier } from "./copier.js";
import { Glance } from "./glance/card.js";
import { Reporter } from "./measure/reporter.js";
import { screenshotFacts, Viewport } from "./measure/viewport.js";
import { Overlay } from "./overlay.js";
import { PageEvents } from "./page-events.js";
import { Painter } from "./paint.js";
import { followRules } from "./tagging/apply.js";
import { FRAME, Tags } from "./tags.js";
import { Trials } from "./trials.js";

const NOTHING = { highlight: {}, fade: {}, fade_from_aois: 0, ranked: [], learning: false };

/** Resolves once the page's scroll events and observers have had their turn. Hidden tabs get no frames. */
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 200);
  });

export class Frame {
  #online = false;
  #wantsPointer = false;
  #isPicking = false;
  /** @type {Awaited<ReturnType<typeof followRules>> | undefined} */
  #rules;
  /** @type {import("../shared/protocol.js").Adaptation | undefined} */
  #adaptation;
  /** @type {Pick<import("../shared/settings.js").Settings, "glance" | "fold" | "glanceSpots">} */
  #wants = { glance: false, fold: false, glanceSpots: {} };
  #post;
  #events;
  #copier;
  #glance;
  #tags;
  #painter;
  #reporter;
  #overlay;
  #viewport;
  #trials;

  /**
   * @param {string} site
   * @param {(message: object) => void} post
   * @param {AbortSignal} signal
   */
  constructor(site, post, signal) {
    this.site = site;
    this.#post = post;
    /** @param {object} message */
    const send = (message) => this.#online && post(message);
    this.#tags = new Tags(
      {
        applyRules: (edited) => this.#rules?.apply(edited),
        retagged: () => {
          this.#painter.paint();
          this.#copier.retagged();
        },
        mutated: () => this.#reporter.changed(),
        rootFound: (root) => this.#reporter.listenTo(root),
      },
      signal,
    );
    this.#events = new PageEvents(signal);
    this.#painter = new Painter(this.#tags.all, this.#events, signal);
    this.#reporter = new Reporter(this.#tags, send, () => this.#moved(), signal);
    this.#copier = new Copier(this.#tags.all, send, () => this.#glance?.refresh(), signal);
    this.#overlay = new Overlay(this.#reporter);
    if (!FRAME) {
      /** @param {import("./glance/card.js").Spot | undefined} spot */
      const remember = (spot) => saveSettings({ glanceSpots: { ...this.#wants.glanceSpots, [site]: spot } });
      const compare = () => post({ type: "compare" });
      this.#glance = new Glance(this.#tags.all, this.#reporter, { compare, remember }, signal);
      this.#viewport = new Viewport(send, signal);
      this.#trials = new Trials(() => this.#beginTrial(), signal);
    }
    this.#tags.start();
    this.#followPointer(signal);
    this.#followPicker(signal);
    reportClicks(send, signal);
    document.addEventListener("DOMContentLoaded", () => this.#painter.tell(), { signal });

    /** Resolves once the page can be painted as the person wants it. */
    this.ready = Promise.all([
      followRules(site).then((rules) => {
        this.#rules = rules;
        this.#reporter.begin();
        if (signal.aborted) rules.stop();
      }),
      watchSettings((settings) => {
        const { showGaze, showOutlines, showReading } = settings;
        this.#painter.style(settings);
        this.#wants = settings;
        this.#adapt(this.#adaptation);
        this.#overlay.show({ showGaze: showGaze && !FRAME, showOutlines, showReading });
      }, signal),
    ]);
    signal.addEventListener("abort", () => {
      this.receive({ type: "offline" });
      this.#overlay.show({ showGaze: false, showOutlines: false, showReading: false });
      this.#rules?.stop();
    });
  }

  /** The person can see the page now. */
  async shown() {
    await nextFrame();
    await nextFrame();
    this.#painter.ease();
  }

  /** @param {import("../shared/protocol.js").FromBridge | {type: "moved" | "offline"}} message */
  receive(message) {
    switch (message.type) {
      case "gaze":
        return this.#overlay.moveGaze({ x: message.client_x, y: message.client_y });
      case "adaptation":
        return this.#adapt(message);
      case "attention":
        return this.#events.attention(message.items);
      case "reading":
        return this.#overlay.markReading(message.stretches);
      case "status":
        return this.#overlay.show({ recording: message.recording && !FRAME });
      case "moved":
        return void this.#viewport?.check();
      case "welcome":
        this.#online = true;
        this.#wantsPointer = message.wants_pointer;
        this.#announceTrial();
        this.#copier.resend();
        if (this.#viewport) Object.assign(this.#viewport, { wayland: message.wayland }).resend();
        return this.#reporter.resend();
      case "offline":
        this.#online = false;
        this.#adapt(undefined);
        this.#overlay.markReading([]);
        return this.#overlay.show({ recording: false });
    }
  }

  /**
   * Answers the extension's pages and its worker. Undefined leaves the answer to another frame.
   * @param {any} request
   * @returns {Promise<unknown> | undefined}
   */
  answer(request) {
    switch (request.type) {
      case "tagging":
        return import("./tagging/commands.js").then(({ handle }) => handle(request, this.site));
      case "passages":
        return Promise.resolve(this.#overlay.passages.read());
      case "finish-trial":
        return this.#trials && Promise.resolve(this.#trials.next({ by_person: true }));
      case "flush":
        return nextFrame().then(async () => {
          await this.#viewport?.check();
          return this.#reporter.flush() && this.#online;
        });
      case "glance":
        return void this.#glance?.open();
      case "hide-overlay":
        this.#overlay.hide(request.hidden);
        return FRAME ? undefined : nextFrame().then(nextFrame).then(screenshotFacts);
      case "settled":
        this.#copier.flush();
        return Promise.resolve(true);
    }
  }

  /** @param {import("../shared/protocol.js").Adaptation | undefined} adaptation */
  #adapt(adaptation) {
    this.#adaptation = adaptation;
    // A study says what is shown, whatever the person's settings, and keeps no shortlist.
    const style = adaptation?.style;
    const { glance, fold } = style ? { glance: style === "glance", fold: style === "fold" } : this.#wants;
    const unpainted = style === "glance" ? { highlight: {}, fade: {} } : {};
    const isListing = adaptation?.kind === "detail";
    this.#painter.adapt({ ...(adaptation ?? NOTHING), ...unpainted }, fold);
    this.#glance?.use({
      ranked: glance && isListing ? adaptation.ranked : [],
      inStudy: Boolean(style),
      spot: style ? undefined : this.#wants.glanceSpots[this.site],
    });
    this.#copier.use(Boolean(adaptation) && !style, isListing ? this.#trials?.current : undefined);
    if (!adaptation?.live) this.#events.forgetAttention();
  }

  #moved() {
    this.#overlay.redraw();
    this.#copier.noteFrames(this.#reporter.hasTaggedFrames);
    // The card reports its own moves, and must not do so in the middle of a report.
    queueMicrotask(() => this.#glance?.follow());
  }

  #beginTrial() {
    this.#events.forgetAttention();
    this.#glance?.nextListing();
    this.#adapt(this.#adaptation);
    this.#overlay.markReading([]);
    this.#announceTrial();
  }

  #announceTrial() {
    if (!this.#online || !this.#trials) return;
    this.#post(this.#trials.current);
    if (this.#isPicking) this.#post({ type: "tagging", t_ms: Date.now() });
  }

  /**
   * Pointing at areas is no decision, so that trial is no evidence, and a new one follows it.
   * @param {AbortSignal} signal
   */
  #followPicker(signal) {
    /** @param {chrome.runtime.Port} port */
    const connected = (port) => {
      if (port.name !== "picker") return;
      this.#isPicking = true;
      this.#announceTrial();
      port.onDisconnect.addListener(() => {
        this.#isPicking = false;
        if (!signal.aborted) this.#trials?.next({ by_person: true });
      });
    };
    chrome.runtime.onConnect.addListener(connected);
    signal.addEventListener("abort", () => chrome.runtime?.onConnect.removeListener(connected));
  }

  /** @param {AbortSignal} signal */
  #followPointer(signal) {
    /** @param {PointerEvent} event */
    const report = (event) => {
      const left = event.type === "pointerout";
      if (!this.#online || !this.#wantsPointer || !event.isTrusted || (left && event.relatedTarget)) return;
      this.#post({ type: "pointer", screen: left ? null : [event.screenX, event.screenY] });
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerover", "pointerout"])) {
      addEventListener(type, report, { signal, capture: true, passive: true });
    }
  }
}
