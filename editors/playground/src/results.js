// The Solve, Watch and Check panels: each runs a job, and shows what comes of it.
import { $, download, element, fill, message, picture, verdict } from "./dom.js";
import { chosenOptions } from "./options.js";
import { refused } from "./python.js";

const MOST_MOVES = 2000;

export class Results {
  constructor({ project, jobs, editor, play, showPanel }) {
    Object.assign(this, { project, jobs, editor, play, showPanel });
    const outputs = ["solve", "watch", "check"].map((panel) => $(`${panel}-result`));
    project.on("opened", () => outputs.forEach((output) => fill(output)));
    project.on("edited selected", () =>
      outputs.forEach((output) => output.classList.toggle("stale", !project.isStill(output.source))),
    );
  }

  solve() {
    return this.#run("solve", "Searching", { options: chosenOptions() }, (result) => this.#solution(result));
  }

  watch() {
    return this.#run("watch", "Recording the search", { options: chosenOptions() }, (page) => this.#page(page));
  }

  check() {
    return this.#run("check", "Checking", { states: Number($("check-states").value) }, (result) =>
      this.#checkup(result),
    );
  }

  async #run(panel, title, args, show) {
    const output = $(`${panel}-result`);
    fill(output);
    output.source = this.project.snapshot();
    output.classList.remove("stale");
    const showErrors = (errors) =>
      fill(
        output,
        errors.map((error) => this.#message(error)),
      );
    const outcome = await this.jobs.run(title, panel, args).catch(refused(showErrors));
    if (outcome) fill(output, outcome.stopped ? verdict("incomplete", [outcome.stopped]) : show(outcome.value));
  }

  #message(diagnostic) {
    return message(diagnostic, (place) => this.editor.reveal(place));
  }

  #replay(moves, start, depth) {
    return () => {
      this.play.replay(moves, start, depth);
      this.showPanel("play");
      $("board").focus();
    };
  }

  #solution({ status, verdict: sentences, work, changes, tree, moves, said, pictures, start, planFile }) {
    const frame = (move, depth) =>
      element(
        "li",
        {},
        element(
          "button.frame",
          { onclick: this.#replay(moves, start, depth), disabled: !start },
          pictures[depth] && picture(pictures[depth].picture, pictures[depth].text),
          element("span", {}, depth > 0 && element("small", {}, String(depth)), move),
          said?.[depth - 1] && element("i", {}, said[depth - 1]),
        ),
      );
    const save = () => download(this.project.main.replace(/\.rules$/, ".plan"), planFile);
    const actions = element(
      "div.row",
      {},
      start && moves.length > 0 && element("button", { onclick: this.#replay(moves, start, 0) }, "Step through it"),
      planFile && element("button", { onclick: save }, "Save the plan"),
    );
    return [
      verdict(status, sentences, element("p.work", {}, work), actions),
      changes && element("pre.report", {}, changes),
      tree
        ? element("pre.report", {}, tree)
        : pictures.length > 0 && element("ol.plan", {}, ["start", ...moves.slice(0, MOST_MOVES)].map(frame)),
      moves.length > MOST_MOVES && element("p.quiet", {}, "The saved plan has the rest of the moves."),
    ];
  }

  // The page runs in a frame with no origin, so it cannot reach the playground or the work that is kept.
  #page(html) {
    const frame = element("iframe", { title: "The search, step by step", src: "frame.html", sandbox: "allow-scripts" });
    frame.addEventListener("load", () => frame.contentWindow.postMessage(html, "*"), { once: true });
    const save = () => download(this.project.main.replace(/\.rules$/, ".html"), html);
    const widen = () =>
      (widener.textContent = document.body.classList.toggle("wide") ? "Show the editor" : "Hide the editor");
    const widener = element(
      "button",
      { onclick: widen },
      document.body.classList.contains("wide") ? "Show the editor" : "Hide the editor",
    );
    return [frame, element("div.row", {}, widener, element("button", { onclick: save }, "Save the page"))];
  }

  #checkup({ clean, failed, remarks, verdict: sentence, details }) {
    const remark = (each) => {
      const shown = this.#message(each);
      if (each.moves)
        shown.append(
          element("button", { onclick: this.#replay(each.moves, each.start, each.moves.length) }, "Play to there"),
        );
      return shown;
    };
    return [
      verdict(clean ? "solved" : failed ? "unsolvable" : "incomplete", [sentence]),
      ...remarks.map(remark),
      element("pre.report", {}, details),
    ];
  }
}
