/** What the picker shows: outlines, a line of help, and the form that names the area. */

import { LIMITS } from "../../shared/rules.js";
import { h } from "./element.js";
import { createOutlines } from "./outlines.js";

const CSS_TEXT = `
.help, dialog {
  color-scheme: light dark; position: fixed; box-sizing: border-box; margin: 0; padding: 10px 12px;
  border: 1px solid light-dark(#c3c9d2, #4b515c); border-radius: 10px; box-shadow: 0 4px 18px #0005;
  background: light-dark(#fff, #22252b); color: light-dark(#1b1f27, #e9ebef);
  font: 13px / 1.45 system-ui, sans-serif; --accent: light-dark(#1f5fd0, #7fb0ff); accent-color: var(--accent);
}
.help { inset: auto 8px 16px; width: fit-content; margin: auto; }
dialog { inset: auto; width: 320px; pointer-events: auto; }
dialog::backdrop { background: none; pointer-events: none; }
form { display: flex; flex-direction: column; gap: 8px; }
.row { display: flex; gap: 6px; align-items: center; }
.row > :first-child:not([type=checkbox]) { flex: 1; min-width: 0; }
[hidden] { display: none; }
button, input[type=text] {
  padding: 5px 9px; border: 1px solid light-dark(#c3c9d2, #4b515c); border-radius: 6px;
  background: none; color: inherit; font: inherit;
}
button:enabled { cursor: pointer; }
button:disabled { opacity: 0.45; }
button[value=save] { background: var(--accent); color: light-dark(#fff, #17191d); font-weight: 600; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }`;

const HELP = "Click an area, or move with ← → and press Enter. ↑ wider, ↓ narrower, Esc cancels.";

/** @param {Record<"wider" | "narrower" | "everyCard" | "save" | "cancel", () => void>} actions */
export function createView(actions) {
  const outlines = createOutlines(CSS_TEXT);
  // Clicks are stopped before the page can see them, so they reach no listener here either. Submitting does.
  /** @type {(text: string, action: keyof typeof actions) => HTMLButtonElement} */
  const button = (text, value) => h("button", { value, formNoValidate: value !== "save" }, text);

  const [count, helpCount] = [h("output"), h("strong")];
  const help = h("div", { className: "help", role: "status", hidden: window !== top }, helpCount, HELP);
  const name = h("input", {
    type: "text",
    ariaLabel: "Name of the area",
    placeholder: "Name, such as price",
  });
  Object.assign(name, { required: true, pattern: ".*\\S.*", maxLength: LIMITS.name, autofocus: true });
  const everyCard = h("input", { type: "checkbox", checked: true, onchange: actions.everyCard });
  const cardsRow = h("label", { className: "row" }, everyCard, "On every card of this list");
  const [wider, narrower] = [button("Wider", "wider"), button("Narrower", "narrower")];
  const form = h(
    "form",
    {},
    h("div", { className: "row" }, name, button("Save", "save"), button("Cancel", "cancel")),
    h("div", { className: "row" }, count, wider, narrower),
    cardsRow,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const { value } = /** @type {HTMLButtonElement} */ (event.submitter);
    actions[/** @type {keyof typeof actions} */ (value)]();
  };
  // Modal, because everything outside a modal dialog of the page would be inert.
  const dialog = h("dialog", { ariaLabel: "Name the area" }, form);
  outlines.root.append(help, dialog);

  return {
    outlines,
    dialog,
    name,
    everyCard,
    /** @param {{ matches: number, isInList: boolean, canWiden: boolean, canNarrow: boolean }} state */
    describe({ matches, isInList, canWiden, canNarrow }) {
      count.textContent = matches === 1 ? "1 match" : `${matches} matches`;
      helpCount.textContent = `${count.textContent}. `;
      cardsRow.hidden = !isInList;
      wider.disabled = !canWiden;
      narrower.disabled = !canNarrow;
      if (dialog.open && !dialog.querySelector(":focus:enabled")) name.focus();
    },
    /** @param {Element} element The form goes below it, or above where there is no room. */
    openForm(element) {
      help.hidden = true;
      dialog.showModal();
      const [box, own] = [element.getBoundingClientRect(), dialog.getBoundingClientRect()];
      const y = box.bottom + own.height + 20 < innerHeight ? box.bottom + 12 : box.top - own.height - 12;
      dialog.style.top = `${Math.max(8, y)}px`;
      dialog.style.left = `${Math.max(8, Math.min(box.left, innerWidth - own.width - 24))}px`;
      name.select();
    },
    closeForm() {
      dialog.close();
      help.hidden = window !== top;
    },
  };
}
