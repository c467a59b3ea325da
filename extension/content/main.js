// Keeps one frame connected to the worker, through restarts of the worker and the back-forward cache.

import { siteOf } from "../shared/settings.js";
import { Frame } from "./frame.js";

const RECONNECT_MS = 100;

/** @type {AbortController | undefined} */
let running;
let styled = false;

/** @param {Animation} [veil] Holds back the first paint until it is cancelled. */
export function start(veil) {
  if ("prerendering" in document && document.prerendering) {
    veil?.cancel();
    return document.addEventListener("prerenderingchange", () => start(), { once: true });
  }
  if (running) return veil?.cancel();
  running = new AbortController();
  const { signal } = running;
  /** @type {chrome.runtime.Port | undefined} */
  let port;
  /** @type {Frame | undefined} */
  let frame;
  let shown = false;

  /** @param {any} message */
  function receive(message) {
    if (message.type === "stop") return stop();
    if (message.type === "accepted") {
      styled = true;
      // Only now is the page touched: the worker has confirmed that its site is switched on.
      const site = siteOf([...location.ancestorOrigins].at(-1) ?? location.href) ?? "";
      frame ??= new Frame(site, (report) => port?.postMessage(report), signal);
    }
    frame?.receive(message);
    if (!shown && (message.type === "adaptation" || message.type === "offline")) {
      shown = true;
      frame?.ready.then(() => {
        veil?.cancel();
        frame?.shown();
      });
    }
  }

  function connect() {
    if (signal.aborted) return;
    // Without an id, the extension has been reloaded or removed.
    if (!chrome.runtime?.id) return stop();
    port = chrome.runtime.connect({ name: styled ? "styled" : "unstyled" });
    port.onMessage.addListener(receive);
    port.onDisconnect.addListener(() => {
      void chrome.runtime?.lastError;
      port = undefined;
      setTimeout(connect, RECONNECT_MS);
    });
  }

  /**
   * @param {unknown} request
   * @param {unknown} _
   * @param {(answer: unknown) => void} respond
   */
  function answer(request, _, respond) {
    const answering = frame?.answer(request);
    answering?.then(respond);
    return Boolean(answering);
  }

  function stop() {
    veil?.cancel();
    running?.abort();
    running = undefined;
    if (!chrome.runtime?.id) return;
    chrome.runtime.onMessage.removeListener(answer);
    port?.disconnect();
    port = undefined;
  }

  chrome.runtime.onMessage.addListener(answer);
  addEventListener(
    "pagehide",
    (event) => {
      if (!event.isTrusted) return;
      stop();
      addEventListener("pageshow", () => start(), { once: true });
    },
    { signal },
  );
  // document.open() erases every listener, and replaces the root.
  const root = document.documentElement;
  const rewrites = new MutationObserver(() => {
    if (!root || !document.documentElement || document.documentElement === root) return;
    stop();
    start();
  });
  rewrites.observe(document, { childList: true });
  signal.addEventListener("abort", () => rewrites.disconnect());
  connect();
}
