"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const figures = [...document.querySelectorAll("figure")];

// Strings become text nodes, so that no label is read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const button = (text, onclick, properties = {}) => make("button", { onclick, ...properties }, text);
const row = (...children) => make("div", { className: "row" }, ...children);
const say = (text, status = "") => Object.assign(byId("message"), { textContent: text, className: status });
const select = (buttons, chosen) => buttons.forEach((each, index) => each.setAttribute("aria-current", index === chosen));

function light(sides) {
  figures.forEach((figure, side) => {
    const { names = [], nodes = [], arrows = [], isStuck } = sides[side] ?? {};
    figure.querySelectorAll(".lit, .stuck").forEach((part) => part.classList.remove("lit", "stuck"));
    nodes.forEach((node) => byId(`m${side}n${node}`)?.classList.add(isStuck ? "stuck" : "lit"));
    arrows.forEach((arrow) => byId(`m${side}e${arrow}`)?.classList.add("lit"));
    figure.querySelector(".states").textContent = names.length ? `${isStuck ? "stuck " : ""}in ${names.join(", ")}` : "";
    figure.querySelector(".node.lit, .node.stuck")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

function stepThrough({ frames, ending, chart }) {
  const last = frames.length - 1;
  let current;
  const text = (frame, index) => (index > 0 ? frame.label : frame.number > 0 ? `after ${frame.number} labels` : "start");
  const steps = frames.map((frame, index) =>
    button(text(frame, index), () => go(index), { className: `step ${index > 0 ? frame.role : "other"}` }));
  const back = button("← Back", () => go(current - 1), { id: "back" });
  const next = button("Next →", () => go(current + 1), { id: "next" });
  function go(index) {
    current = Math.max(0, Math.min(last, index));
    [back.disabled, next.disabled] = [current === 0, current === last];
    select(steps, current);
    steps[current].scrollIntoView({ block: "nearest" });
    light(frames[current].lit);
    if (current === last && ending) say(ending, "bad");
    else say(`Step ${frames[current].number} of ${frames[last].number}`);
  }
  document.onkeydown = ({ key }) => ({ ArrowLeft: back, ArrowRight: next })[key]?.click();
  byId("controls").append(row(back, next, ...(chart ? [] : steps)));
  if (chart) {
    const ends = make("div", { className: "ends" }, make("span", {}, "tester"), make("span", {}, "system"));
    Object.assign(byId("chart"), { hidden: false }).replaceChildren(ends, ...steps);
  }
  go(chart ? last : 0);
}

// The reader is the protagonist, who answers for the specification.
function play({ starts, positions }) {
  const offer = (...choices) =>
    byId("controls").replaceChildren(row(...choices, button("Start again", begin, { id: "again" })));
  const choice = (text, onclick) => button(text, onclick, { className: "choice" });
  const options = (numbers) =>
    numbers.map((number) => choice(`Go to ${positions[number].lit[1].names.join(", ")}`, () => enter(positions[number])));
  function begin() {
    if (starts.length === 1) return enter(positions[starts[0]]);
    light([positions[starts[0]].lit[0]]);
    say("You play the specification. Choose where it starts.");
    offer(...options(starts));
  }
  function enter(position) {
    if (position.moves.length === 1) return face(position, position.moves[0]);
    light(position.lit);
    say("You play the specification. Choose the state that it is in.");
    offer(...position.moves.map((move) => choice(`Be in ${move.against.join(", ")}`, () => face(position, move))));
  }
  function face(position, { label, isInput, target, next, arrows }) {
    const loser = next.length > 0 ? -1 : target === null ? 0 : 1;
    light(position.lit.map((lit, side) => ({ ...lit, arrows: arrows[side], isStuck: side === loser })));
    const opening = isInput ? `The antagonist offers ${label}, and the implementation` : `The implementation does ${label} and`;
    if (target === null) say(`${opening} refuses it. You lose.`, "bad");
    else if (next.length === 0) say(`${opening} goes to ${target}. The specification has no answer. You lose.`, "bad");
    else say(`${opening} goes to ${target}. Answer for the specification.`);
    offer(...options(next));
  }
  begin();
}

function showCoverage({ covered, total, arrows, missed }) {
  arrows.forEach((grade, arrow) => grade && byId(`m0e${arrow}`)?.classList.add(grade));
  const legend = [["covered", "taken"], ["partly", "partly taken"], ["missed", "not taken"]];
  const key = legend.map(([className, text]) => make("span", { className }, `● ${text}`));
  byId("controls").append(row(make("b", { id: "coverage" }, `${covered} of ${total} transitions covered`), ...key));
  const list = make("ul", {}, ...missed.map((text) => make("li", {}, text)));
  if (missed.length) byId("controls").append(make("details", {}, make("summary", {}, "Not taken"), list));
}

function show(index) {
  const result = data.results[index];
  select(tabs, index);
  byId("controls").replaceChildren();
  document.onkeydown = null;
  light([]);
  say(`${result.name}: ${result.verdict}`, result.status);
  if (result.frames) stepThrough(result);
  if (result.game) play(result.game);
  if (result.coverage) showCoverage(result.coverage);
}

document.title = byId("title").textContent = data.title;
data.sides.forEach(({ role, file, drawn, states }, side) => {
  const picture = figures[side].querySelector(".picture");
  const svg = picture.querySelector("svg")?.getBoundingClientRect();
  const size = drawn < states ? `${drawn} of ${states} states drawn` : `${states} ${states === 1 ? "state" : "states"}`;
  figures[side].querySelector("figcaption").append(
    button("Zoom", () => picture.classList.toggle("fit")),
    make("b", {}, role), ` ${file}, ${size}`, make("div", { className: "states" }));
  // A picture is shrunk to fit only while its text stays legible.
  picture.classList.toggle("fit", svg?.width < 1.6 * picture.clientWidth && svg?.height < 1.3 * picture.clientHeight);
});
const tabs = data.results.map(({ name, verdict, status }, index) =>
  button(`${name}: ${verdict}`, () => show(index), { className: status }));
byId("results").append(...tabs);
show(Math.max(0, data.results.findIndex((result) => result.status === "bad")));
