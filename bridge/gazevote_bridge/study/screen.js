// A study screen: it hands over its form, and works by keyboard alone.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const groups = [...form.querySelectorAll("fieldset")];
const buttons = form.querySelectorAll("button");

/** @param {string} button */
function send(button) {
  const given = [...new FormData(form)].map(([id, value]) => [id, String(value).toWellFormed()]);
  /** @type {any} */ (window).gazevoteStudy("answers", JSON.stringify([...given, ["", button]]));
}

/** Nothing that chooses gets the focus unasked: the space bar has only just ended a trial. */
function focusNext() {
  const open = groups.find((group) => group.querySelector(":invalid"));
  const field = open ? open.querySelector("textarea, [type=number]") : buttons.length === 1 && buttons[0];
  (field instanceof HTMLElement ? field : form).focus({ preventScroll: !groups.length });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(/** @type {HTMLButtonElement} */ (event.submitter).value);
});

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (!event.isTrusted || target.matches("textarea, [type=number]")) return;
  if (event.repeat && event.key !== "Tab") return event.preventDefault();
  if (event.key === " " && !buttons.length) send("0");
  if (event.key === "Enter" && buttons.length === 1 && target.tagName !== "BUTTON") buttons[0].click();
  if (!/^\d$/.test(event.key)) return;
  const group = target.closest("fieldset") ?? groups.find((group) => group.querySelector(":invalid"));
  const option = (group ?? groups.at(-1))?.querySelector(`[data-key="${event.key}"]`);
  if (!(option instanceof HTMLInputElement)) return;
  event.preventDefault();
  option.checked = true;
  focusNext();
  option.scrollIntoView({ block: "center" });
});

focusNext();
