// The options of a search, which Solve and Watch share. Only those that the chosen strategy reads are offered.
import catalog from "built/catalog";

import { $, element, setOptions } from "./dom.js";

const fields = () => [...$("options").elements].filter((field) => field.name);
const withDefault = (names) => [new Option("default", ""), ...names.map((name) => new Option(name))];

export function setUpOptions(project, play) {
  for (const [name, choices] of Object.entries(catalog.choices)) {
    setOptions(
      $("options").elements[name],
      name === "direction" ? choices.map((each) => new Option(each)) : withDefault(choices),
    );
  }
  $("resolutions").append(...catalog.resolutions.map((name) => new Option(name)));
  offerStrategies(catalog.strategies);
  setOptions($("options").elements.heuristic, withDefault([]));
  $("options").onchange = showRelevant;
  project.on("opened", () => {
    $("options").reset();
    showRelevant();
  });
  play.addEventListener("position", () => {
    offerStrategies(catalog.strategies.filter(({ solves }) => solves.includes(play.position.kind)));
    setOptions($("options").elements.heuristic, withDefault(play.position.heuristics));
  });
}

function offerStrategies(strategies) {
  const group = (family) => {
    const members = strategies.filter((each) => each.family === family);
    return element(
      "optgroup",
      { label: family },
      members.map(({ name }) => new Option(name)),
    );
  };
  setOptions($("options").elements.strategy, [
    ...withDefault([]),
    ...[...new Set(strategies.map((each) => each.family))].map(group),
  ]);
  showRelevant();
}

function showRelevant() {
  const strategy = catalog.strategies.find(({ name }) => name === $("options").elements.strategy.value);
  const relevant = [
    "strategy",
    "direction",
    "bound",
    ...(strategy?.takes ?? []),
    (strategy?.informed ?? true) && "heuristic",
  ];
  for (const field of fields()) field.parentElement.hidden = field.disabled = !relevant.includes(field.name);
  $("strategy-summary").textContent =
    strategy?.summary ?? "The default strategy finds a cheapest plan, or a best move.";
}

/** As the arguments of `prodsys.solve`. */
export function chosenOptions() {
  const given = fields().filter((field) => !field.disabled && field.value);
  return Object.fromEntries(given.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]));
}
