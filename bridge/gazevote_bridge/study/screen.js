// A study screen: it hands over its form, and works by keyboard alone.

/** The longest pause between the keys of one number, such as 10 or -3. */
const NUMBER_MS = 1500;

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const groups = [...form.querySelectorAll("fieldset")];
const buttons = form.querySelectorAll("button");
/** The browser's own words for a missing answer, in its language. */
const emptyMessage = form.querySelector("textarea")?.validationMessage ?? "";
/** The number that is being typed. */
let typed = { group: groups.at(0), keys: "", t_ms: 0 };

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

/**
 * Chooses the option with that number. A key that soon follows makes a longer number, if there is one.
 * @param {string} key
 * @param {HTMLFieldSetElement | null} focused
 * @param {number} t_ms
 */
function type(key, focused, t_ms) {
  const longer =
    t_ms - typed.t_ms < NUMBER_MS && typed.group?.querySelector(`[data-key="${typed.keys}${key}"]`);
  const open = focused ?? groups.find((group) => group.querySelector(":invalid")) ?? groups.at(-1);
  typed = longer ? { ...typed, keys: typed.keys + key, t_ms } : { group: open, keys: key, t_ms };
  const option = typed.group?.querySelector(`[data-key="${typed.keys}"]`);
  if (!(option instanceof HTMLInputElement)) return;
  option.checked = true;
  focusNext();
  option.scrollIntoView({ block: "center" });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  // The second half of a double tap would skip an instruction, or a notice for the experimenter.
  if (!groups.length && event.timeStamp < Number(form.dataset.doubleTapMs)) return;
  send(/** @type {HTMLButtonElement} */ (event.submitter).value);
});

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (!event.isTrusted || target.matches("textarea, [type=number]")) return;
  if (event.repeat && event.key !== "Tab") return event.preventDefault();
  if (event.key === " " && !buttons.length) send("0");
  if (event.key === "Enter" && buttons.length === 1 && target.tagName !== "BUTTON") buttons[0].click();
  if (/^[\d-]$/.test(event.key)) {
    event.preventDefault();
    type(event.key, target.closest("fieldset"), event.timeStamp);
  }
});

for (const field of form.querySelectorAll("textarea")) {
  // `required` alone lets blanks pass.
  field.addEventListener("input", () => {
    field.setCustomValidity(field.value.trim() ? "" : emptyMessage);
  });
}

focusNext();
