// The Consult panel: a conversation in which the rules ask, and end with a proof.
import { $, element, fill, message, picture, prose, verdict } from "./dom.js";
import { refused } from "./python.js";

export class Consult {
  #answers = [];
  #source = null; // what the answers were given about

  constructor({ project, jobs, editor }) {
    Object.assign(this, { project, jobs, editor });
    $("consult-again").onclick = () => this.#ask([]);
    project.on("opened selected", () => $("consult").hidden || this.show());
    project.on("edited", () => $("consult-result").classList.add("stale"));
  }

  /** Goes on where it was, unless the rules have changed. */
  show() {
    if (!this.project.isStill(this.#source)) this.#ask([]);
  }

  async #ask(answers) {
    const output = $("consult-result");
    const hadFocus = $("consult").contains(document.activeElement);
    const isOfOldRules = !this.project.isStill(this.#source);
    this.#source = this.project.snapshot();
    output.classList.remove("stale");
    const showErrors = (errors) =>
      fill(
        output,
        errors.map((error) => message(error, (place) => this.editor.reveal(place))),
      );
    // Once the rules have changed, the same answers might be given to other questions.
    const outcome = await this.jobs
      .run("Consulting", "consult", { answers: isOfOldRules ? [] : answers })
      .catch(refused(showErrors));
    if (!outcome) return;
    if (outcome.stopped) return fill(output, verdict("incomplete", [outcome.stopped]));
    const { answered, question } = outcome.value;
    this.#answers = answered.map(({ answer }) => answer);
    fill(
      output,
      answered.length > 0 &&
        element(
          "ol.answered",
          {},
          answered.map((each, number) => this.#exchange(each, number)),
        ),
    );
    output.append(...(question ? [this.#question(outcome.value)] : finding(outcome.value)));
    if (hadFocus) (output.querySelector(".question :is(button, input)") ?? $("consult-again")).focus();
  }

  #exchange({ question, answer }, number) {
    const change = () => this.#ask(this.#answers.slice(0, number));
    return element(
      "li",
      {},
      element("span", {}, question),
      element("button.move", { onclick: change, title: "Answer this again" }, answer),
    );
  }

  #question({ question: { text, choices, expected }, why, complaint }) {
    const earlier = this.#answers;
    const answer = (given) => this.#ask([...earlier, given]);
    const field = element("input", { placeholder: expected, ariaLabel: text, required: true });
    const onsubmit = (event) => {
      event.preventDefault();
      answer(field.value);
    };
    return element(
      "div.question",
      {},
      element("h3", {}, text),
      choices.length
        ? element(
            "div.row",
            {},
            choices.map((choice) => element("button.move", { onclick: () => answer(choice) }, choice)),
          )
        : element("form.row", { onsubmit }, field, element("button.primary", {}, "Answer")),
      complaint && message(complaint),
      element(
        "details",
        {},
        element("summary", {}, "Why do you ask?"),
        why.map((line) => element("p", {}, prose(line))),
      ),
    );
  }
}

function finding({ answered, status, verdict: sentence, proof, picture: svg }) {
  const unasked = answered.length
    ? []
    : ["Nothing was asked. A declaration such as `ask known[Hair]` says what may be."];
  const how = proof
    ? [element("div.proof", {}, picture(svg, "The proof, as written below")), element("pre.report", {}, proof)]
    : [];
  return [verdict(status, [sentence, ...unasked]), ...how];
}
