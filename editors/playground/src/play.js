// The Play panel. It keeps the line of moves, and Python says where they lead.
import { $, element, fill, message, picture, prose, setOptions } from "./dom.js";
import { refused } from "./python.js";

const ARROWS = { ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓" };
const AFTER_AN_EDIT = 400; // milliseconds
const SWIPE = 30; // pixels

/** Its event `position` comes with each position that is shown. */
export class Play extends EventTarget {
  line = []; // the moves made, and after `depth` those that were taken back
  depth = 0;
  start = 1;
  position = null;
  #turn = Promise.resolve();
  #timer = null;
  #isNew = true; // no position of this problem has been shown, so the sides of a game are yet to be chosen

  constructor({ project, python, jobs, editor }) {
    super();
    Object.assign(this, { project, python, jobs, editor });
    project.on("opened", () => this.#begin());
    project.on("selected", () => this.posed !== `${project.main}/${project.problem}` && this.#begin());
    project.on("edited", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#inTurn(() => this.#refresh()), AFTER_AN_EDIT);
    });
    $("undo").onclick = () => this.undo();
    $("redo").onclick = () => this.#goTo(() => this.depth + 1);
    $("restart").onclick = () => this.#goTo(() => 0);
    $("hint").onclick = () => this.hint();
    $("opponent").onchange = () => this.#inTurn(() => this.#show());
    $("problem").onchange = ({ target }) => project.choose(target.value || null);
    $("start").onchange = ({ target }) => this.replay([], Math.max(1, Math.round(target.value) || 1));
    $("try").onsubmit = (event) => {
      event.preventDefault();
      if ($("try-text").value.trim()) this.#explain("try_text", { text: $("try-text").value });
    };
    this.#listenForSwipes();
  }

  /** Handles a key, and says whether it did. */
  press(key) {
    if (key in ARROWS && this.position?.moves.some((move) => move.key)) this.#moveBy(key);
    else if (key === "z" || key === "Backspace") this.undo();
    else if (key === "y") $("redo").click();
    else if (key === "r") $("restart").click();
    else if (key === "h") this.hint();
    else return false;
    return true;
  }

  /** Takes a line of moves, such as a plan, to step through from `depth`. */
  replay(moves, start, depth = 0) {
    this.#inTurn(() => Object.assign(this, { line: [...moves], start, depth }).#show());
  }

  /** Against the computer, its reply is taken back too. */
  undo() {
    this.#goTo(
      () => this.depth - (this.#hasOpponent() && this.depth > 1 && this.position.side !== $("opponent").value ? 2 : 1),
    );
  }

  async hint() {
    await this.#turn;
    const move = await this.#goodMove("Looking for a hint");
    if (!move) return;
    this.#say(element("p", {}, "Try ", element("button.move.hinted", { onclick: () => this.move(move) }, move)));
    for (const button of $("moves").children) button.classList.toggle("hinted", button.value === move);
  }

  move(name) {
    this.#inTurn(() =>
      this.position?.moves.some((move) => move.name === name) || this.position?.unlisted ? this.#make(name) : null,
    );
  }

  // Keys may come faster than answers, so each action waits for the position that the one before it leads to.
  #inTurn(action) {
    this.#turn = this.#turn.then(action).catch(reportError);
  }

  #moveBy(key) {
    this.#inTurn(() => {
      const move = this.position?.moves.find((each) => each.key === key);
      return move && this.#make(move.name);
    });
  }

  #make(name) {
    if (this.line[this.depth] !== name) this.line = [...this.line.slice(0, this.depth), name];
    this.depth += 1;
    return this.#show();
  }

  #goTo(depth) {
    this.#inTurn(() => {
      this.depth = Math.max(0, Math.min(depth(), this.line.length));
      return this.#show(false);
    });
  }

  #begin() {
    const { main, problem, picture: preview } = this.project;
    Object.assign(this, { posed: `${main}/${problem}`, line: [], depth: 0, start: 1 });
    this.#isNew = true;
    if (!this.position && preview) this.#draw(preview, "");
    this.#inTurn(() => this.#refresh());
  }

  async #refresh() {
    const { project } = this;
    const { main } = project;
    const problems = await this.python.ask("problems", { file: main }).catch(refused());
    if (problems && main === project.main) {
      setOptions($("problem"), [new Option("as written", ""), ...problems.map((name) => new Option(name))]);
      $("problem-field").hidden = !problems.length;
      if (!problems.includes(project.problem)) project.problem = null;
      $("problem").value = project.problem ?? "";
      this.posed = `${main}/${project.problem}`;
    }
    await this.#show(false);
  }

  #question() {
    return {
      file: this.project.main,
      problem: this.project.problem,
      start: this.start,
      moves: this.line.slice(0, this.depth),
    };
  }

  async #show(mayReply = true) {
    const { line } = this;
    const position = await this.python
      .ask("position", this.#question())
      .catch(refused((errors) => this.#refuse(errors)));
    if (!position || line !== this.line) return;
    if (position.depth < this.depth) this.line = line.slice(0, (this.depth = position.depth));
    if (this.#isNew && position.side && $("opponent").value)
      $("opponent").value = position.side === "MAX" ? "MIN" : "MAX";
    this.#isNew = false;
    this.position = position;
    this.#render(position);
    this.dispatchEvent(new Event("position"));
    if (mayReply && this.#hasOpponent() && position.side === $("opponent").value) this.#reply();
  }

  #hasOpponent() {
    return this.position && !$("opponent-field").hidden && $("opponent").value;
  }

  async #reply() {
    const move = await this.#goodMove("Thinking");
    if (move) this.move(move);
  }

  /** Nothing, if there is none or play has gone on meanwhile. */
  async #goodMove(title) {
    const { position } = this;
    if (!position) return null;
    const outcome = await this.jobs
      .run(title, "hint", this.#question())
      .catch(refused((errors) => this.#complain(errors)));
    if (!outcome || position !== this.position) return null;
    if (!outcome.value?.move)
      this.#say((outcome.value?.words ?? [outcome.stopped]).map((text) => element("p", {}, prose(text))));
    return outcome.value?.move;
  }

  #explain(method, args) {
    this.#inTurn(async () => {
      const answer = await this.python
        .ask(method, { ...this.#question(), ...args })
        .catch(refused((errors) => this.#complain(errors)));
      if (answer?.move) {
        $("try-text").value = "";
        await this.#make(answer.move);
      } else if (answer?.reason) {
        this.#complain([answer.reason]);
        if (answer.reason.place?.file === this.project.shown) this.editor.reveal(answer.reason.place, false);
      } else if (answer?.proof) {
        this.#say(element("pre.report", {}, answer.proof));
      } else if (answer) {
        this.#say(answer.words.map((text) => element("p", {}, prose(text))));
      }
    });
  }

  #say(content) {
    fill($("play-answer"), content);
    $("play-answer").scrollIntoView({ block: "nearest" });
  }

  #complain(errors) {
    this.#say(errors.slice(0, 5).map((error) => message(error, (place) => this.editor.reveal(place))));
  }

  #refuse(errors) {
    this.position = null;
    $("play").className = "broken";
    $("sentence").textContent = "The rules have a mistake.";
    for (const id of ["moves", "why"]) fill($(id));
    this.#complain(errors);
  }

  #draw(svg, text) {
    const image = picture(svg, text);
    const [, width, height] = svg.match(/viewBox="0 0 ([\d.]+) ([\d.]+)"/);
    image.style.setProperty("--width", `${width}px`);
    image.style.setProperty("--height", `${height}px`);
    image.decoding = "sync";
    fill($("board"), image);
  }

  #render({ picture: svg, text, status, sentence, automatic, moves, unlisted, idle, starts, side, hasGoal }) {
    const hadFocus = ["moves", "why", "play-answer", "line"].some((id) => $(id).contains(document.activeElement));
    $("play").className = status === "stuck" && !hasGoal ? "over" : status;
    this.#draw(svg, text);
    $("sentence").textContent = sentence;
    const button = ({ name, key, said }) =>
      element(
        "button.move",
        { value: name, onclick: () => this.move(name) },
        key && element("kbd", {}, ARROWS[key]),
        name,
        said && element("i", {}, said),
      );
    fill(
      $("moves"),
      moves.map(button),
      unlisted > 0 && element("span.quiet", {}, `and ${unlisted} more, which can be typed below`),
    );
    const ask = (label, move) => element("button.ask", { onclick: () => this.#explain("why", { move }) }, label);
    fill(
      $("why"),
      (status === "deadend" || (hasGoal && status !== "solved")) &&
        ask(status === "deadend" ? "Why is this a dead end?" : "Why is this not a goal?", null),
      idle.map((rule) => ask(`Why not ${rule}?`, rule)),
    );
    fill($("play-answer"), automatic && element("p.quiet", {}, `Then, automatically: ${automatic}.`));
    this.#renderLine();
    $("start-field").hidden = starts === 1;
    Object.assign($("start"), { max: starts, value: Math.min(this.start, starts) });
    $("opponent-field").hidden = !side && status !== "over";
    if (hadFocus) ($("moves").querySelector("button") ?? $("board")).focus({ preventScroll: true });
  }

  #renderLine() {
    const first = Math.max(0, this.depth - 100);
    const step = (name, number) => {
      const depth = first + number + 1;
      const button = element(
        "button",
        { onclick: () => this.#goTo(() => depth), ariaCurrent: String(depth === this.depth) },
        name,
      );
      return element(depth > this.depth ? "li.undone" : "li", {}, element("small", {}, String(depth)), button);
    };
    fill($("line"), this.line.slice(first, this.depth + 100).map(step));
    const current = $("line").children[Math.max(0, this.depth - first - 1)];
    $("line").scrollLeft = current ? current.offsetLeft - $("line").clientWidth / 2 : 0;
    $("undo").disabled = $("restart").disabled = !this.depth;
    $("redo").disabled = this.depth === this.line.length;
  }

  #listenForSwipes() {
    let from = null;
    $("board").onpointerdown = (event) => (from = event);
    $("board").onpointerup = ({ clientX, clientY }) => {
      const [x, y] = from ? [clientX - from.clientX, clientY - from.clientY] : [0, 0];
      from = null;
      if (Math.hypot(x, y) < SWIPE) return;
      if (Math.abs(x) > Math.abs(y)) this.press(x > 0 ? "ArrowRight" : "ArrowLeft");
      else this.press(y > 0 ? "ArrowDown" : "ArrowUp");
    };
  }
}
