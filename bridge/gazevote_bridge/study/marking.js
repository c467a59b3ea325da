/**
 * Lets the participant mark AOIs, by a click on them or in a bar of their names.
 * It uses no markup, which a site's Content Security Policy could refuse.
 * @param {[string, string][]} labels Each AOI, with its name for people.
 * @param {string} prompt
 * @param {string} next
 * @returns {boolean} False if the bar is up already.
 */
// biome-ignore lint/correctness/noUnusedVariables: the study calls it.
function offerMarking(labels, prompt, next) {
  const study = /** @type {any} */ (window);
  if (study.gazevoteMarking?.isConnected) return false;
  /** @type {(parent: ParentNode, tag: string, properties?: object) => any} */
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const host = add(document.documentElement, "gazevote-marking");
  const root = host.attachShadow({ mode: "open" });
  const [barStyle, pageStyle] = [new CSSStyleSheet(), new CSSStyleSheet()];
  barStyle.replaceSync(`
    :host { all: initial }
    section { position: fixed; inset: auto 0 0; z-index: 2147483647; max-height: 35vh; overflow: auto;
      display: flex; flex-wrap: wrap; gap: 8px; align-items: center; padding: 12px 24px; color: #1b1f27;
      font: 16px system-ui, sans-serif; background: white; box-shadow: 0 -2px 14px #0004; accent-color: #1f5fd0 }
    h1 { flex-basis: 100%; margin: 0; font-size: 19px; outline: none }
    label, button { padding: 7px 11px; border: 1px solid #b9c0cb; border-radius: 8px; cursor: pointer }
    label:has(:checked) { border-color: #1f5fd0; background: #e3edfd }
    input { margin: 0 7px 0 0 }
    button { margin-left: auto; padding-inline: 24px; font: inherit; color: white; background: #1f5fd0 }
    :is(button, input):focus-visible { outline: 3px solid #1b1f27; outline-offset: 2px }`);
  root.adoptedStyleSheets = [barStyle];
  document.adoptedStyleSheets.push(pageStyle);

  const bar = add(root, "section");
  add(bar, "h1", { textContent: prompt, tabIndex: -1 }).focus();
  /** @type {Map<string, HTMLInputElement>} */
  const boxes = new Map();
  for (const [aoi, words] of labels) {
    const label = add(bar, "label");
    boxes.set(aoi, add(label, "input", { type: "checkbox", onchange: paint }));
    label.append(words);
  }
  const marked = () => [...boxes.keys()].filter((aoi) => boxes.get(aoi)?.checked);
  add(bar, "button", { textContent: next, onclick: () => study.gazevoteStudy("marked", marked()) });

  function paint() {
    const chosen = marked().map((aoi) => `[data-aoi="${CSS.escape(aoi)}"]`);
    pageStyle.replaceSync(`
      html { padding-bottom: ${bar.offsetHeight}px !important }
      [data-aoi] { cursor: pointer !important; user-select: none }
      [data-aoi]:hover { outline: 2px dashed #1f5fd0 !important }
      :root :is(${chosen}) { outline: 4px solid #1f5fd0 !important; outline-offset: -2px !important }`);
  }
  paint();

  /** @param {Event} event */
  function toggle(event) {
    const area = event
      .composedPath()
      .find((node) => node instanceof Element && node.hasAttribute("data-aoi"));
    const box = area instanceof Element && boxes.get(area.getAttribute("data-aoi")?.trim() ?? "");
    if (!box || !event.isTrusted || !host.isConnected) return;
    event.preventDefault();
    event.stopPropagation();
    box.checked = !box.checked;
    paint();
  }
  addEventListener("click", toggle, true);
  study.gazevoteMarking = host;
  return true;
}
