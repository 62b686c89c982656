// The files that are being worked on, and where they came from. The address says that, so a reload comes back to them:
// `#example=NAME`, `#puzzle=DATA` for a shared link, or `#work=ID`. The first edit makes any of them work of its own.
import catalog from "built/catalog";

import { toast } from "./dom.js";
import { decode, isRuleFile } from "./links.js";
import * as storage from "./storage.js";

const FIRST_EXAMPLE = "sokoban";

/** Its events are `opened`, `edited` (the files have changed), `selected` (a file or a problem) and `saved`. */
export class Project extends EventTarget {
  files = {}; // replaced at each change, never changed in place
  shown = null; // the file in the editor
  main = null; // the rule file that was last shown, which is the one that runs
  problem = null;
  record = null; // in storage; none for an example or a link that is as it came
  origin = "";
  isAtRisk = false; // there are edits that could not be stored

  constructor() {
    super();
    addEventListener("hashchange", () => this.openAddress());
    addEventListener("storage", (event) => this.#followOtherTab(event.key));
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  on(events, listener) {
    for (const event of events.split(" ")) this.addEventListener(event, listener);
  }

  async openAddress() {
    if (this.isAtRisk && !confirm("Your edits could not be stored in this browser. Leave them?")) {
      history.replaceState(null, "", this.address);
      return;
    }
    const address = new URLSearchParams(location.hash.slice(1));
    try {
      if (address.has("puzzle")) this.#open({ ...(await decode(address.get("puzzle"))), origin: "From a link" });
      else if (address.has("example")) this.#openExample(address.get("example"));
      else if (address.has("work")) this.#openWork(storage.read(address.get("work")));
      else if (address.has("new")) this.#open({ files: { "puzzle.rules": BLANK }, origin: "A new puzzle" });
      else this.#openLatest();
    } catch {
      toast(
        address.has("work")
          ? "That work is not in this browser. Use Share to send work."
          : "This link is damaged or cut short.",
      );
      if (!this.main) this.#openLatest();
    }
  }

  #openLatest() {
    const [latest] = storage.readAll();
    history.replaceState(null, "", latest ? `#work=${latest.id}` : location.pathname + location.search);
    if (latest) this.#openWork(latest);
    else this.#openExample(FIRST_EXAMPLE);
  }

  #openExample(name) {
    const { files, picture } = catalog.examples.find((each) => each.name === name);
    this.#open({ files, picture, origin: "An example" });
  }

  #openWork(record) {
    this.#open({ files: record.files, record });
  }

  #open({ files, problem = null, record = null, origin = "", picture = null }) {
    const main = Object.keys(files).find(isRuleFile);
    Object.assign(this, { files, problem, record, origin, picture, main, shown: main });
    Object.assign(this, { isAtRisk: false, address: location.href });
    this.#tell("opened");
  }

  /** Gives files new texts, adds them, or with null removes them. */
  change(texts) {
    this.#take(Object.fromEntries(Object.entries({ ...this.files, ...texts }).filter(([, text]) => text !== null)));
    this.#store();
  }

  select(name) {
    if (isRuleFile(name) && name !== this.main) Object.assign(this, { main: name, problem: null });
    this.shown = name;
    this.#tell("selected");
  }

  choose(problem) {
    this.problem = problem;
    this.#tell("selected");
  }

  /** What a result is about, so that `isStill` can later say whether it holds. */
  snapshot() {
    return { files: this.files, main: this.main, problem: this.problem };
  }

  isStill(snapshot) {
    return Object.entries(this.snapshot()).every(([part, value]) => snapshot?.[part] === value);
  }

  #take(files) {
    this.files = files;
    if (!Object.hasOwn(files, this.main)) this.main = Object.keys(files).find(isRuleFile);
    if (!Object.hasOwn(files, this.shown)) this.shown = this.main;
    this.#tell("edited");
  }

  #store() {
    try {
      const before = this.record?.id;
      this.record = storage.write(this.record, this.files);
      this.isAtRisk = false;
      if (this.record.id !== before) history.replaceState(null, "", `#work=${this.record.id}`);
      this.address = location.href;
    } catch {
      this.isAtRisk = true;
    }
    this.#tell("saved");
  }

  #followOtherTab(key) {
    if (!this.record || key !== storage.keyOf(this.record.id) || this.isAtRisk) return;
    const stored = storage.read(this.record.id);
    if (!stored || stored.revision === this.record.revision) return;
    // If both tabs wrote at the same moment, the other has not seen this tab's last edit, which must then be kept.
    if (stored.parent === this.record.parent) this.#store();
    else this.#take((this.record = stored).files);
  }

  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}

const BLANK = `# Reach 10 from 1, by adding one and by doubling.
state x: 1..20

rule ADD
  when x < 20
  then x := x + 1

rule DOUBLE
  when x <= 10
  then x := 2 * x

start x = 1
goal x == 10
`;
