const at = { search: 0, plan: 0 }, score = { right: 0, asked: 0, missed: false };
const tree = new Tree(pick);
let view = "search", timer = 0;

const steps = () => (view === "plan" ? data.plan : data.steps);
const predicting = () => $("predict").checked && view === "search";
const question = () => predicting() && data.steps[at.search + 1]?.ask;

/** Users' text only ever goes in as text. */
function element(tag, text, className = "", onclick = null) {
  return Object.assign(document.createElement(tag), { textContent: text, className, onclick });
}

function listing(title, chips, before = 0, after = 0) {
  const section = element("section", ""), row = element("div", "", "chips");
  const more = count => (count ? [element("span", `${count.toLocaleString("en")} more`, "more")] : []);
  row.append(...more(before), ...(chips.length ? chips : [element("span", "empty", "more")]), ...more(after));
  section.append(element("h2", title), row);
  return section;
}

function showLists({ lists, focus }) {
  $("lists").replaceChildren(...lists.map(([title, numbers, before, after]) => {
    const entries = numbers.map(number => data.entries[number]);
    if (predicting() && /^(OPEN|NEST|NPS)/.test(title)) { // its order would give the answer away
      entries.sort((a, b) => a[1] - b[1]);
      title = `${title.replace(/, by .*?(?= \(|$)/, "")}, unsorted`;
    }
    const chips = entries.map(([text, node]) =>
      node === null ? element("span", text) : element("button", text, node === focus ? "now" : "", () => pick(node)));
    return listing(title, chips, before, after);
  }));
}

function showPlan({ size: [width, height], look }) {
  const [wide, high] = [0, 1].map(n => Math.max(...data.plan.map(frame => frame.size[n]), 160) + 8);
  $("frame").setAttribute("viewBox", [(width - wide) / 2, (height - high) / 2, wide, high].join(" "));
  $("frame").innerHTML = assembled(look);
  const first = Math.max(1, at.plan - 15), shown = data.plan.slice(first, first + 30);
  const chips = shown.map(({ move }, n) =>
    element("button", `${first + n}. ${move}`, first + n === at.plan ? "now" : "", () => go(first + n)));
  $("lists").replaceChildren(listing("Plan", chips, first - 1, data.plan.length - first - shown.length));
}

function showRules({ fired }) {
  const rules = [...document.querySelectorAll(".rule")];
  const reveal = rule => rule && ($("source").scrollTop = rule.offsetTop - 24);
  const find = number => rules.find(rule => +rule.dataset.rule === number);
  const chips = fired.map(([move, number]) => element("button", move, "", () => reveal(find(number))));
  $("fired").replaceChildren(...(chips.length ? chips : [element("span", "none in this step", "more")]));
  for (const rule of rules) rule.classList.toggle("now", fired.some(([, number]) => number === +rule.dataset.rule));
  reveal(find(fired[0]?.[1]));
}

function show(smoothly = false) {
  const number = at[view], step = steps()[number], last = steps().length - 1, asked = question();
  document.body.classList.toggle("plan", view === "plan");
  document.body.classList.toggle("predicting", predicting());
  for (const name in at) $(`view-${name}`).setAttribute("aria-pressed", name === view);
  $("say").textContent = step.say;
  $("outcome").hidden = number < last;
  $("question").textContent = asked ? asked[0] : "";
  $("choices").replaceChildren(...(asked ? asked[2] : []).map(move => element("button", move, "", () => guess(move))));
  $("next").textContent = asked ? "Reveal" : "Next";
  $("first").disabled = $("back").disabled = number === 0;
  $("next").disabled = number === last;
  $("last").disabled = number === last || predicting();
  $("play").disabled = $("scrub").disabled = predicting();
  Object.assign($("scrub"), { max: last, value: number });
  $("link").textContent = `${view === "plan" ? "move" : "step"} ${number} of ${last}`;
  $("link").href = `#${view === "plan" ? "move" : "step"}=${number}${predicting() ? "&predict" : ""}`;
  if (view === "plan") showPlan(step);
  else showLists(step);
  showRules(step);
  if (view === "search") tree.show(number, smoothly);
  clearTimeout(show.linking); // browsers limit how often the address may change
  if (window === top) show.linking = setTimeout(() => history.replaceState(null, "", $("link").hash), 150);
}

function go(number, feedback = "") {
  const from = tree.step ? at[view] : NaN;
  at[view] = Math.max(0, Math.min(number, steps().length - 1));
  [$("feedback").textContent, score.missed] = [feedback, false];
  show(Math.abs(at[view] - from) === 1);
}

function play(on = !timer) {
  clearInterval(timer);
  const ended = () => at[view] === steps().length - 1;
  if (on && !predicting() && ended()) go(0);
  timer = on && !predicting() && setInterval(() => (go(at[view] + 1), ended() && play(false)), +$("speed").value);
  $("play").textContent = timer ? "Pause" : "Play";
}

function guess(answer) {
  const right = answer === question()[1], name = data.names[answer] ?? answer;
  score.asked += !score.missed;
  score.right += right && !score.missed;
  score.missed = true;
  if (right) go(at.search + 1, `✓ Yes, ${name}. ${score.right} of ${score.asked} right at the first try.`);
  else $("feedback").textContent = `✗ Not ${name}. Try again.`;
}

/** A click on a node is a guess, or else it leads to the next step that is about that node. */
function pick(node) {
  if (predicting()) return question() && guess(node);
  const about = data.steps.flatMap((step, n) => (step.focus === node ? [n] : []));
  go(about.find(n => n > at.search) ?? about[0] ?? data.steps.findIndex(step => step.nodes > node));
}

function turnTo(name) {
  if (name === "plan" && !data.plan.length) return;
  play(false);
  view = name;
  go(at[view]);
}

function followLink() {
  const asked = new URLSearchParams(location.hash.slice(1));
  view = asked.has("move") && data.plan.length ? "plan" : "search";
  $("predict").checked = asked.has("predict");
  go(parseInt(asked.get(view === "plan" ? "move" : "step")) || 0);
}

const byHand = number => (play(false), go(number));
const actions = {
  first: [() => byHand(0), "Home"],
  back: [() => byHand(at[view] - 1), "ArrowLeft", "PageUp"],
  next: [() => byHand(at[view] + 1), "ArrowRight", "PageDown"],
  last: [() => byHand(Infinity), "End"],
  play: [() => play(), " "],
  predict: [() => turnTo("search"), "p"],
  "zoom-in": [() => tree.camera.zoom(1.25), "+", "="],
  "zoom-out": [() => tree.camera.zoom(0.8), "-"],
  "zoom-fit": [() => tree.toggleFit(), "f"],
  "view-search": [() => turnTo("search")],
  "view-plan": [() => turnTo("plan")],
};
for (const id in actions) $(id).onclick = actions[id][0];
addEventListener("keydown", event => {
  const ownsKey = event.target.matches("select") || (event.key === " " && event.target.matches(":is(button, input)"));
  if (event.ctrlKey || event.metaKey || event.altKey || ownsKey) return;
  const other = view === "plan" ? "view-search" : "view-plan";
  const id = event.key === "v" ? other : Object.keys(actions).find(each => actions[each].includes(event.key));
  if (!id) return;
  event.preventDefault();
  $(id).click();
});
addEventListener("click", event => event.detail && event.target.closest("button")?.blur()); // so that Space plays
$("scrub").oninput = () => byHand(+$("scrub").value);
$("speed").onchange = () => play(Boolean(timer));
$("view-plan").disabled = !data.plan.length;
$("link").onclick = event => window === top || event.preventDefault();
addEventListener("hashchange", followLink);
followLink();
new ResizeObserver(() => view === "search" && tree.show(at.search, false)).observe($("canvas"));
