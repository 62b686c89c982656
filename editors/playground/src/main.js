// Puts the page together. It only shows and asks: all that is known about rules is worked out by Python, in workers.
import { Consult } from "./consult.js";
import { $ } from "./dom.js";
import { Editor } from "./editor.js";
import { setUpFiles } from "./files.js";
import { setUpGallery } from "./gallery.js";
import { Jobs } from "./jobs.js";
import { setUpOptions } from "./options.js";
import { Play } from "./play.js";
import { Project } from "./project.js";
import { Python } from "./python.js";
import { Results } from "./results.js";
import { Services } from "./services.js";

const PATIENCE = 5000; // milliseconds for which the editor waits on a text that has since been changed

const project = new Project();
// One worker answers the editor at once, however long a search takes in the other.
const python = new Python(() => project.files, PATIENCE);
const searcher = new Python(() => project.files);
python.start();

const editor = new Editor($("editor"), project);
const jobs = new Jobs(project, searcher);
const play = new Play({ project, python, jobs, editor });
const results = new Results({ project, jobs, editor, play, showPanel });
const consult = new Consult({ project, jobs, editor });
new Services(editor, project, python);
setUpFiles(project);
setUpGallery();
setUpOptions(project, play);
play.addEventListener("position", () => searcher.start(), { once: true });

const tabs = [...document.querySelectorAll("[role=tab]")];

function showPanel(name) {
  for (const tab of tabs) {
    const isChosen = tab.value === name;
    Object.assign(tab, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
    $(tab.value).hidden = !isChosen;
  }
  document.body.dataset.panel = name;
  if (name === "consult") consult.show();
  if (name === "solve" || name === "watch") {
    $(name).prepend($("options"));
    $("go").textContent = name === "solve" ? "Solve" : "Watch";
  }
}

for (const [number, tab] of tabs.entries()) {
  tab.onclick = ({ detail: clicks }) => {
    showPanel(tab.value);
    if (clicks && tab.value === "play") $("board").focus();
  };
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((number + step) % tabs.length);
    next.focus();
    showPanel(next.value);
    event.preventDefault();
  };
}

$("options").onsubmit = $("check-options").onsubmit = (event) => {
  event.preventDefault();
  results[document.body.dataset.panel]();
};
$("run").onclick = () => {
  showPanel("solve");
  results.solve();
};
$("help").onclick = () => $("keys").showModal();
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => (target === dialog || target.matches(".close")) && dialog.close());
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey ? { Enter: "run", s: "save", o: "open" }[key] : null;
  const isFree = !event.defaultPrevented && !target.closest("input, select, .cm-editor");
  if (command) $(command).click();
  else if (key === "Escape" && !event.defaultPrevented) return jobs.stop();
  else if (!isFree || event.ctrlKey || event.metaKey || event.altKey || $("play").hidden || !play.press(key)) return;
  event.preventDefault();
});

showPanel("play");
await project.openAddress();
