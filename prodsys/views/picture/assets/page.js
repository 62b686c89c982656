/* global $, data, assembled, element, shuffled, Quiz, Tree */

const at = { search: 0, plan: 0 };
const tree = new Tree(pick), quiz = new Quiz();
let view = "search", timer = 0;

const steps = () => (view === "plan" ? data.plan : data.steps);
const predicting = () => $("predict").checked;
const question = () => predicting() && quiz.question(at.search + 1);
const isSecondClick = event => event.detail > 1;

// Showing a step

function listing(title, chips, before = 0, after = 0) {
  const section = element("section", ""), row = element("div", "", "chips");
  const more = count => (count ? [element("span", `${count.toLocaleString("en")} more`, "more")] : []);
  row.append(...more(before), ...(chips.length ? chips : [element("span", "empty", "more")]), ...more(after));
  section.append(element("h2", title), row);
  return section;
}

function showLists({ lists, focus }) {
  const chip = ([text, node]) =>
    node === null ? element("span", text) : element("button", text, node === focus ? "now" : "", event => pick(node, event));
  $("lists").replaceChildren(...lists.map(([title, entries, before, after, unsortedTitle]) => {
    const chips = entries.map(entry => chip(data.entries[entry]));
    if (predicting() && unsortedTitle) return listing(unsortedTitle, shuffled(chips, at.search), before, after);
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
  const scrollTo = rule => rule && ($("source").scrollTop = rule.offsetTop - 24);
  const find = number => rules.find(rule => +rule.dataset.rule === number);
  const chips = fired.map(([move, number]) => element("button", move, "", () => scrollTo(find(number))));
  $("fired").replaceChildren(...(chips.length ? chips : [element("span", "none in this step", "more")]));
  for (const rule of rules) rule.classList.toggle("now", fired.some(([, number]) => number === +rule.dataset.rule));
  scrollTo(find(fired[0]?.[1]));
}

function showQuestion() {
  const asked = question(), hadFocus = $("choices").contains(document.activeElement);
  const buttons = asked ? asked.choices.map(choice => element("button", choice.text, "", event => guess(choice, event))) : [];
  $("question").textContent = asked ? asked.text : "";
  $("choices").replaceChildren(...buttons);
  $("next").textContent = asked ? "Reveal" : "Next";
  if (hadFocus) (buttons[0] ?? $("next")).focus();
}

function showFeedback(text) {
  $("feedback").textContent = text;
  $("score").textContent = quiz.score;
  if (predicting()) $("words").scrollTop = $("words").scrollHeight;
}

function showControls(number, last) {
  for (const name in at) $(`view-${name}`).setAttribute("aria-pressed", name === view);
  $("view-plan").disabled = !data.plan.length || predicting();
  $("first").disabled = $("back").disabled = number === 0;
  $("next").disabled = number === last;
  $("last").disabled = number === last || predicting();
  $("play").disabled = $("scrub").disabled = predicting();
  Object.assign($("scrub"), { max: last, value: number });
  const unit = view === "plan" ? "move" : "step";
  $("link").textContent = `${unit} ${number} of ${last}`;
  $("link").href = `#${unit}=${number}${predicting() ? "&predict" : ""}`;
  clearTimeout(showControls.timer); // browsers limit how often the address may change
  if (window === top) showControls.timer = setTimeout(() => history.replaceState(null, "", $("link").hash), 150);
}

function go(wanted, feedback = "") {
  const last = steps().length - 1, number = Math.max(0, Math.min(wanted, last)), step = steps()[number];
  const isNeighbour = Boolean(tree.snapshot) && Math.abs(number - at[view]) === 1;
  at[view] = number;
  document.body.classList.toggle("plan", view === "plan");
  document.body.classList.toggle("predicting", predicting());
  $("say").textContent = step.say;
  $("standing").textContent = step.standing ?? "";
  $("outcome").hidden = number < last;
  $("notice").hidden = number > 0 && number < last;
  showControls(number, last);
  showQuestion();
  showFeedback(feedback);
  if (view === "plan") showPlan(step);
  else showLists(step);
  showRules(step);
  if (view === "search") tree.show(number, isNeighbour); // last, since the words above decide its room
}

// What the reader does

function play(on = !timer) {
  clearInterval(timer);
  timer = 0;
  const hasEnded = () => at[view] === steps().length - 1;
  if (on) {
    if (hasEnded()) go(0);
    timer = setInterval(() => {
      go(at[view] + 1);
      if (hasEnded()) play(false);
    }, +$("speed").value);
  }
  $("play").textContent = timer ? "Pause" : "Play";
}

function stopAt(number, feedback = "") {
  play(false);
  go(number, feedback);
}

function next(event) {
  if (predicting() && isSecondClick(event)) return;
  stopAt(at[view] + 1, question() ? quiz.reveal(at.search + 1) : "");
}

function guess(choice, event) {
  if (isSecondClick(event)) return;
  const feedback = quiz.answer(at.search + 1, choice);
  if (choice.verdict === "right" || choice.verdict === "tie") go(at.search + 1, feedback);
  else showFeedback(feedback);
}

/** A click on a node is a guess, or else it leads to the next step that is about that node. */
function pick(node, event) {
  if (question()) guess(quiz.choiceOf(at.search + 1, tree.snapshot.looks[node]), event);
  if (predicting()) return;
  const about = data.steps.flatMap((step, n) => (step.focus === node ? [n] : []));
  go(about.find(n => n > at.search) ?? about[0] ?? data.steps.findIndex(step => step.nodes > node));
}

function turnTo(name) {
  view = name;
  stopAt(at[view]);
}

function followLink() {
  const asked = new URLSearchParams(location.hash.slice(1));
  $("predict").checked = asked.has("predict");
  view = asked.has("move") && data.plan.length && !predicting() ? "plan" : "search";
  stopAt(parseInt(asked.get(view === "plan" ? "move" : "step")) || 0);
}

/** What each control does, and the keys that stand for it. */
const actions = {
  first: [() => stopAt(0), "home"],
  back: [() => stopAt(at[view] - 1), "arrowleft", "pageup"],
  next: [next, "arrowright", "pagedown"],
  last: [() => stopAt(Infinity), "end"],
  play: [() => play(), " "],
  predict: [() => turnTo("search"), "p"],
  "zoom-in": [() => tree.camera.zoom(1.25), "+", "="],
  "zoom-out": [() => tree.camera.zoom(0.8), "-", "−"],
  "zoom-fit": [() => tree.fit(at.search), "f"],
  "zoom-current": [() => tree.follow(at.search), "c"],
  "view-search": [() => turnTo("search")],
  "view-plan": [() => turnTo("plan")],
};

/** A control keeps its own keys only if it was reached with Tab. One that was clicked gives them up. */
let isTabbing = false;

function onKey(event) {
  const key = event.key.toLowerCase();
  isTabbing ||= key === "tab";
  if (key === "enter" && event.repeat) event.preventDefault(); // or a held key would answer every question
  const isForControl = event.target.matches(key === " " ? "button, input, select" : "select");
  if (event.ctrlKey || event.metaKey || event.altKey || (isTabbing && isForControl)) return;
  const otherView = view === "plan" ? "view-search" : "view-plan";
  const id = key === "v" ? otherView : Object.keys(actions).find(each => actions[each].includes(key));
  if (!id) return;
  event.preventDefault();
  if (!isTabbing) event.target.blur();
  $(id).click();
}

for (const id in actions) $(id).onclick = actions[id][0];
$("scrub").oninput = () => stopAt(+$("scrub").value);
$("speed").onchange = () => play(Boolean(timer));
$("link").onclick = event => window === top || event.preventDefault();
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (isTabbing = false));
addEventListener("hashchange", followLink);
followLink();
new ResizeObserver(() => view === "search" && tree.hasBeenResized && tree.show(at.search, false)).observe($("canvas"));
