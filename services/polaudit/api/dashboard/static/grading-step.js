// One step of grading: what there is to read, and its questions, by pointer or by number keys.

import { h } from "./dom.js";
import { problem } from "./parts.js";

let onKey = null; // of the step that was drawn last

addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (isPlain && document.querySelector(".step") && !document.querySelector("dialog")) onKey(event);
});

/** `controls` has `choose(question's place, choice)`, `back()`, `next()` and `pause()`. */
export function stepScreen(state, controls, progress, rubric) {
  const { step, answers, asked } = state;
  const moves = { Backspace: controls.back, n: controls.next, Escape: controls.pause };
  onKey = (event) => {
    if (!state.step) return;
    // By the key's place, since some layouts have digits only with Shift.
    const [, digit] = event.code.match(/^(?:Digit|Numpad)(\d)$/) ?? [];
    const choice = state.step.questions[state.asked].choices[digit - 1];
    if (choice) controls.choose(state.asked, choice);
    else if (Object.hasOwn(moves, event.key)) moves[event.key]();
    else return;
    event.preventDefault();
  };

  function question({ name, text, choices }, at) {
    const button = (choice, number) =>
      h(
        "button",
        {
          "aria-pressed": String(answers[name] === choice),
          // The second click of a double click would answer for the next reply.
          onclick: (event) => event.detail < 2 && controls.choose(at, choice),
        },
        h("kbd", { "aria-hidden": "true" }, number + 1),
        choice,
      );
    return h(
      "fieldset",
      { "aria-current": at === asked && "step" },
      h("legend", text),
      h("div.answers", choices.map(button)),
    );
  }

  const long = step.passages.filter((one) => !one.brief);
  const groups = [...new Set(long.map((one) => one.group))];
  const column = (group) => h("div.card", long.filter((one) => one.group === group).map(passage));
  const move = (words, key, onclick) =>
    h("button", { onclick }, words, h("kbd", { "aria-hidden": "true" }, key));
  return [
    h("div.title", h("h1", step.replies ? "Grade this reply" : "Compare the two"), progress),
    h(
      "div.step",
      { "data-step": step.id, "aria-busy": String(state.busy) },
      h("div.passages", { key: step.id }, groups.map(column)),
      h(
        "section.card.questions",
        step.passages.filter((one) => one.brief).map(passage),
        step.questions.map(question),
        problem(state.problem),
        h(
          "div.actions",
          move("Pause", "Esc", controls.pause),
          move("Back", "⌫", controls.back),
          move("Next", "N", controls.next),
        ),
        h("details", h("summary", "What to look for"), rubric),
      ),
    ),
  ];
}

const passage = ({ title, text }) =>
  h("div.passage", h("h2", title), h("p.text", { dir: "auto" }, text));
