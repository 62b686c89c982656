// The dialog of the user's own work and the bundled examples.
import catalog from "built/catalog";

import { $, element, fill, picture } from "./dom.js";
import * as storage from "./storage.js";

const GROUPS = { "": "Classics", puzzles: "Puzzles", textbook: "From the textbook" };

export function setUpGallery() {
  $("browse").onclick = () => {
    $("gallery-filter").value = "";
    show();
    $("gallery").showModal();
  };
  $("gallery-filter").oninput = show;
  $("gallery").addEventListener("click", ({ target }) => target.closest("a") && $("gallery").close());
}

function show() {
  const wanted = $("gallery-filter").value.trim().toLowerCase();
  const matches = (...texts) => texts.join(" ").replaceAll("_", " ").toLowerCase().includes(wanted);
  const groups = new Map([
    [
      "Your work",
      storage
        .readAll()
        .filter(({ files }) => matches(...Object.keys(files)))
        .map(work),
    ],
  ]);
  for (const each of catalog.examples.filter(({ name, summary }) => matches(name, summary))) {
    const folder = each.name.split("/").slice(0, -1).join("/");
    const title = GROUPS[folder] ?? folder;
    groups.set(title, [...(groups.get(title) ?? []), example(each)]);
  }
  const sections = [...groups].flatMap(([title, cards]) =>
    cards.length ? [element("h3", {}, title), element("div.cards", {}, cards)] : [],
  );
  fill($("gallery-list"), sections.length ? sections : element("p.quiet", {}, "Nothing matches."));
}

function example({ name, summary, picture: svg }) {
  return element(
    "a.card",
    { href: `#example=${name}` },
    element("span.thumbnail", {}, picture(svg)),
    element("b", {}, name.split("/").pop().replaceAll("_", " ")),
    element("small", {}, summary),
  );
}

function work({ id, files, savedAt }) {
  const names = Object.keys(files).join(", ");
  const remove = () => {
    if (!confirm(`Delete ${names} from this browser?`)) return;
    storage.remove(id);
    show();
  };
  const when = new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return element(
    "div.work",
    {},
    element("a.card", { href: `#work=${id}` }, element("b", {}, names), element("small", {}, when)),
    element("button.remove", { onclick: remove, ariaLabel: `Delete ${names}` }, "×"),
  );
}
