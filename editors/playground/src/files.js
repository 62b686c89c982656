// The row of files above the editor, and opening, saving and sharing them.
import catalog from "built/catalog";

import { $, askFor, download, element, fill, toast } from "./dom.js";
import { encode, isFileName, isRuleFile } from "./links.js";

export function setUpFiles(project) {
  project.on("opened edited selected", () => showTabs(project));
  project.on("opened saved", () => showSaved(project));
  $("add-file").onclick = () => addFile(project);
  $("open").onclick = () => $("chooser").click();
  $("chooser").onchange = async ({ target }) => {
    await openFiles(project, [...target.files]);
    target.value = "";
  };
  $("save").onclick = () => download(project.shown, project.files[project.shown]);
  $("share").onclick = () => share(project);
  const onDrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") openFiles(project, [...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "drop"]) addEventListener(type, onDrop, true);
}

let tabsShown = "";

function showTabs(project) {
  const names = Object.keys(project.files);
  const wanted = JSON.stringify([names, project.shown]);
  if (wanted === tabsShown) return;
  tabsShown = wanted;
  const tab = (name) => {
    const isShown = name === project.shown;
    const canGo = isShown && names.some((other) => other !== name && isRuleFile(other));
    const choose = () => {
      if (isShown) return renameFile(project, name);
      project.select(name);
      $("files").querySelector(".shown button").focus();
    };
    const remove = () => confirm(`Remove ${name} from this project?`) && project.change({ [name]: null });
    return element(
      isShown ? "span.file.shown" : "span.file",
      {},
      element(
        "button",
        { onclick: choose, title: isShown ? "Rename this file" : "", ariaCurrent: String(isShown) },
        name,
      ),
      canGo && element("button.remove", { onclick: remove, ariaLabel: `Remove ${name}` }, "×"),
    );
  };
  fill($("files"), names.map(tab));
  document.title = `${project.main} – prodsys playground`;
}

function showSaved({ isAtRisk, record, origin }) {
  const kept = record ? "Kept in this browser" : `${origin}: your edits will be kept as a copy`;
  $("saved").textContent = isAtRisk ? "This browser cannot keep these edits. Use Save." : kept;
  $("saved").classList.toggle("at-risk", isAtRisk);
}

async function askForName(project, question, suggestion, action) {
  const name = await askFor(question, suggestion, action);
  if (name === null) return null;
  if (isFileName(name) && !Object.hasOwn(project.files, name)) return name;
  toast(isFileName(name) ? `There is already a file called \`${name}\`.` : `\`${name}\` cannot be the name of a file.`);
  return null;
}

async function addFile(project) {
  const name = await askForName(
    project,
    "The name of a new rule file or data file",
    freeName(project.files, "more.rules"),
    "Add",
  );
  if (!name) return;
  project.change({ [name]: "" });
  project.select(name);
}

async function renameFile(project, old) {
  const name = await askForName(project, `Rename the file \`${old}\` to`, old, "Rename");
  if (!name) return;
  if (isRuleFile(old) && !isRuleFile(name)) return toast("The name of a rule file ends in `.rules`.");
  project.change({ [name]: project.files[old], [old]: null });
  project.select(name);
}

function freeName(files, name) {
  let free = name;
  for (let number = 2; Object.hasOwn(files, free); number++) free = name.replace(/(\.[^.]*)?$/, `-${number}$1`);
  return free;
}

/** Files join the project, and never replace one that differs. Rule files do take the place of an untouched example. */
async function openFiles(project, chosen) {
  const texts = (await Promise.all(chosen.map(readText))).filter(Boolean);
  if (!texts.length) return;
  const replacesAll = !project.record && !project.isAtRisk && texts.some(([name]) => isRuleFile(name));
  const added = {};
  const kept = replacesAll ? {} : project.files;
  for (const [name, text] of texts) {
    const free = kept[name] === text ? name : freeName({ ...kept, ...added }, name);
    if (free !== name) toast(`This project has another \`${name}\`, so the file is called \`${free}\`.`);
    added[free] = text;
  }
  const removed = replacesAll ? Object.fromEntries(Object.keys(project.files).map((name) => [name, null])) : {};
  project.change({ ...removed, ...added });
  project.select(Object.keys(added).find(isRuleFile) ?? Object.keys(added)[0]);
}

async function readText(file) {
  const refuse = (reason) => toast(`\`${file.name}\` ${reason}.`);
  if (!isFileName(file.name)) return refuse("cannot be the name of a file here");
  if (file.size > catalog.fileLimit) return refuse(`is larger than the limit of ${catalog.fileLimit >> 20} MiB`);
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8"; // by its mark
    return [file.name, new TextDecoder(encoding, { fatal: true }).decode(bytes)];
  } catch {
    return refuse("is not UTF-8 text. Save it as UTF-8, and open it again");
  }
}

async function share({ files, main, problem }) {
  const link = new URL(`#puzzle=${await encode({ [main]: files[main], ...files }, problem)}`, location.href).href;
  if ((await askFor("This link holds the puzzle itself. No server keeps it.", link, "Copy")) === null) return;
  try {
    await navigator.clipboard.writeText(link);
    toast("The link is copied.");
  } catch {
    toast("The browser did not let the page copy it. Choose Share again, and copy the link by hand.");
  }
}
