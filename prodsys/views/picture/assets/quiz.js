/* global data */
/* exported Quiz, shuffled */

/** The same items in an order that tells nothing, and is the same each time for one seed. */
function shuffled(items, seed) {
  const scrambled = number => {
    const mixed = Math.imul(number ^ (number >>> 15), 0x85ebca6b);
    return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0;
  };
  const keyed = items.map((item, n) => ({ item, key: scrambled(scrambled(seed + data.steps.length) + n) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** The questions of Predict, and the score. Each question counts once, by what was done with it first. */
class Quiz {
  results = new Map(); // by step: "right", "wrong" or "revealed"

  /** What is asked before a step is shown, if anything. */
  question(number) {
    const asked = data.steps[number]?.question;
    return asked && { text: data.texts[asked.text], choices: shuffled(asked.choices.map(n => data.choices[n]), number) };
  }

  /** The answer that a click on a node gives. One that does not answer the question has no verdict. */
  choiceOf(number, { node, status }) {
    const { choices } = this.question(number), { name } = data.nodes[node];
    const refusal = choices.some(choice => choice.node !== null) && data.refusals[status];
    const other = refusal ? { verdict: "wrong", reason: `${name} ${refusal}.` } : { reason: `${name} is not among the choices.` };
    return choices.find(choice => choice.node === node) ?? other;
  }

  /** Gives the feedback. */
  answer(number, { text, verdict, reason }) {
    if (!verdict) return reason;
    this.record(number, verdict === "wrong" ? "wrong" : "right");
    return verdict === "wrong" ? `✗ ${reason}` : verdict === "tie" ? `✓ ${reason}` : `✓ Right: ${text}.`;
  }

  reveal(number) {
    this.record(number, "revealed");
    return `The answer was: ${this.question(number).choices.find(choice => choice.verdict === "right").text}.`;
  }

  record(number, result) {
    if (!this.results.has(number)) this.results.set(number, result);
  }

  get score() {
    const count = wanted => [...this.results.values()].filter(result => result === wanted).length;
    const revealed = count("revealed") ? `, ${count("revealed")} revealed` : "";
    return this.results.size ? `${count("right")} of ${this.results.size} right at the first try${revealed}.` : "";
  }
}
