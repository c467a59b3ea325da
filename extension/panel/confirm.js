import { h } from "../content/tagging/element.js";
import { byId } from "../shared/status.js";

/**
 * Asks before something is deleted or stopped.
 * @param {string} question
 * @param {{action?: string, option?: string}} [labels] Of the button, and of a box that starts out ticked.
 * @returns {Promise<{ticked: boolean} | undefined>} Nothing if the person cancels.
 */
export function confirmed(question, { action = "Delete", option = "" } = {}) {
  const dialog = byId("confirm");
  const box = h("input", { type: "checkbox", checked: Boolean(option) });
  const label = h("label", { className: "row" }, box, option);
  byId("question").replaceChildren(question, option && label);
  dialog.querySelector("[value=yes]").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => resolve(dialog.returnValue === "yes" ? { ticked: box.checked } : undefined);
    dialog.addEventListener("close", answer, { once: true });
  });
}
