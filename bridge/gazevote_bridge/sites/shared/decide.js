// A decision ends the trial and leads to the next listing, with the same options.
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    document.dispatchEvent(new CustomEvent("gazevote:decision", { detail: button.value }));
    location.assign(`${button.dataset.next}${location.search}`);
  });
}
