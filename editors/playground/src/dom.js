// Making elements. Nothing here parses HTML, so a user's text can only ever be text.

export const $ = (id) => document.getElementById(id);

/** `element("button.move", { onclick }, "text")`. Children that are false or missing are left out. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(Boolean));
}

/** A sentence of prodsys, which puts code between backquotes. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, number) => (number % 2 ? element("code", {}, part) : part));
}

/** As an image, an SVG can neither run nor fetch anything. */
export function picture(svg, alt = "") {
  return element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt, draggable: false });
}

/** A diagnostic. `reveal` is called with its place, when that is clicked. */
export function message({ severity, message: text, notes, hint, place }, reveal) {
  const link = () =>
    element(
      "button.place",
      { disabled: !place.range, onclick: () => reveal(place) },
      element("span", {}, `${place.file}:${place.line}`),
      element("code", {}, place.code.split("\n")[0]),
    );
  return element(
    `div.message.${severity}`,
    {},
    element("p.headline", {}, prose(text)),
    place && link(),
    notes.map((note) => (note.includes("\n") ? element("pre", {}, note) : element("p", {}, prose(note)))),
    hint && element("p.hint", {}, element("b", {}, "Hint "), prose(hint)),
  );
}

/** The outcome of a job, coloured by its status. */
export function verdict(status, [first, ...others], ...more) {
  return element(
    `div.verdict.${status}`,
    {},
    element("h3", {}, prose(first)),
    others.map((text) => element("p", {}, prose(text))),
    more,
  );
}

/** Replaces the options of a list, and keeps the choice if it is still there. */
export function setOptions(select, options) {
  const chosen = select.value;
  const before = select.innerHTML;
  const replacement = element("select", {}, options);
  if (replacement.innerHTML === before) return;
  fill(select, ...replacement.children);
  select.value = chosen;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

let toastTimer;

export function toast(text) {
  fill($("toast"), prose(text));
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 3000 + 40 * text.length);
}

/** Asks for a line of text in a dialog, and gives null if it is cancelled. */
export function askFor(question, value, action) {
  const dialog = $("question");
  fill($("question-label"), prose(question));
  $("question-confirm").textContent = action;
  $("question-input").value = value;
  dialog.returnValue = "";
  dialog.showModal();
  $("question-input").select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "confirm" ? $("question-input").value.trim() : null);
  });
}
