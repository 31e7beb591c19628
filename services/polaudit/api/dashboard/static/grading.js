// Grading a blind sample of replies, so that people can check the judges and correct them.

import { AUDITS, get, send } from "./api.js";
import { change, h } from "./dom.js";
import { count, counted, sum } from "./format.js";
import { stepScreen } from "./grading-step.js";
import { field, heading, loading, meter, problem } from "./parts.js";

const json = JSON.stringify;

export function gradingView(id) {
  const [auditPath, path] = [`${AUDITS}/${id}`, `${AUDITS}/${id}/grading`];
  const state = { audit: null, status: null, missing: null, busy: false, problem: null };
  // The step on show, the answers given on it, and the question that the keys answer.
  Object.assign(state, { step: null, answers: {}, asked: 0, size: "200", hasReport: false });
  let changes = 0; // so that a poll which a change has overtaken is dropped

  const steps = () => state.status.steps;
  const place = () => (state.step ? steps().findIndex((one) => one.id === state.step.id) : -1);
  const firstOpen = () => steps().findIndex((one) => !one.answered);

  async function refresh() {
    if (state.step || state.busy) return;
    const mine = changes;
    try {
      const audit = await get(auditPath);
      const status = await get(path);
      const hasReport = audit.settled && (await get(`${auditPath}/files`)).includes("report.html");
      if (mine === changes) Object.assign(state, { audit, status, hasReport });
    } catch (error) {
      if (error.status === 404) state.missing = error.message;
      else if (error.status !== 409) throw error; // the results began to be rebuilt just now
    }
  }

  /** Runs one request at a time, and shows why it failed. */
  async function attempt(work) {
    if (state.busy) return;
    changes++;
    change(state, { busy: true, problem: null });
    try {
      await work();
      change(state, { busy: false });
    } catch (error) {
      change(state, { busy: false, problem: error.message });
    }
  }

  /** Shows the step at a place in the sample, or with none there, the overview. */
  async function show(at) {
    const step = steps()[at] ? await get(`${path}/steps/${steps()[at].id}`) : null;
    Object.assign(state, { step, answers: { ...step?.answers }, asked: 0 });
    scrollTo(0, 0);
    if (!step) setTimeout(() => dispatchEvent(new Event("outdated")));
  }

  let saving = Promise.resolve(); // saves go in order, so that the last one stands

  async function save() {
    const [step, answers] = [steps()[place()], json(state.answers)];
    const put = () => send("PUT", `${path}/steps/${step.id}`, answers);
    try {
      await (saving = saving.then(put, put));
    } catch (error) {
      throw new Error(`Not saved. ${error.message} Press Next to try again.`);
    }
    Object.assign(step, { answered: true, uncounted: true });
  }

  const saveAndGoOn = () => save().then(() => show(place() + 1));

  const isComplete = () => state.step.questions.every(({ name }) => state.answers[name]);
  const controls = {
    choose(at, choice) {
      if (state.busy) return;
      const { questions } = state.step;
      state.answers[questions[at].name] = choice;
      const open = questions.findIndex(({ name }) => !state.answers[name]);
      const isLast = at === questions.length - 1;
      change(state, { asked: isLast ? (open < 0 ? at : open) : at + 1 });
      if (open < 0 && (isLast || !steps()[place()].answered)) attempt(saveAndGoOn);
      // A correction stays in view, and its save does not block the next key.
      else if (open < 0) save().catch((error) => change(state, { problem: error.message }));
    },
    back() {
      if (state.asked > 0) change(state, { asked: state.asked - 1 });
      else if (place() > 0) attempt(() => show(place() - 1));
    },
    next() {
      if (isComplete()) attempt(saveAndGoOn);
      else change(state, { problem: "Skip no reply, or the sample is no longer random." });
    },
    pause: () => attempt(() => show(-1)),
  };

  function drawSample(event) {
    event.preventDefault();
    attempt(async () => {
      state.status = await send("POST", `${path}/sample`, json({ size: Number(state.size) }));
      await show(firstOpen());
    });
  }

  const rebuild = () =>
    attempt(async () => {
      await send("POST", `${path}/results`);
      state.audit = { ...state.audit, settled: false };
      setTimeout(() => dispatchEvent(new Event("outdated")));
    });

  function progress() {
    const total = sum(steps(), (one) => one.replies);
    const done = sum(steps(), (one) => one.answered * one.replies);
    const words = `${count(done)} of ${count(total)} replies graded`;
    return h("div.graded", h("span", { role: "status" }, words), meter({ done, total }, "Graded"));
  }

  function sampleForm() {
    const size = {
      type: "number",
      min: 1,
      max: 2000,
      required: true,
      value: state.size,
      oninput: (event) => change(state, { size: event.target.value }),
    };
    const isFirst = !steps().length;
    const more = firstOpen() < 0 ? "More replies to grade" : "Replies to grade in place of the rest";
    const words = isFirst ? "Replies to grade" : more;
    return h(
      "form.sample",
      { onsubmit: drawSample },
      field(words, h("input", size)),
      h(
        "button",
        { class: isFirst && "primary", "aria-disabled": String(state.busy || !state.audit.settled) },
        state.busy ? "Working…" : "Draw a sample",
      ),
    );
  }

  function results() {
    if (!state.audit.settled) return h("p.banner", "The results are being built. Grades are kept.");
    if (steps().some((one) => one.uncounted)) {
      const update = { class: firstOpen() < 0 && "primary", onclick: rebuild };
      return h(
        "div.row",
        h("span", "The results lack your latest grades. Updating them makes no call."),
        h("button", update, "Update the results"),
      );
    }
    const report = { href: `${auditPath}/files/report.html`, target: "_blank", rel: "noopener" };
    return (
      steps().some((one) => one.answered) &&
      h(
        "div.row",
        h("span", "The results include these grades."),
        state.hasReport && h("a.button.primary", report, "Open report"),
      )
    );
  }

  function overview() {
    const open = firstOpen();
    const goTo = (at) => () => attempt(() => show(at));
    const left = counted(steps().filter((one) => !one.answered).length, "step");
    return h(
      "section.card.overview",
      h(
        "p",
        "A judge is a model, and can be unfair to one side. Grade a random sample, and the report ",
        "corrects its figures. You see no model's name, no side's name and no judge's grade. ",
        "It is best done by someone who has not read the report.",
      ),
      steps().length > 0 && [
        progress(),
        h(
          "div.row",
          h("span", open < 0 ? "The sample is done." : `${left} to go. Your grades are saved.`),
          open < 0
            ? h("button", { onclick: goTo(steps().length - 1) }, "Look back")
            : h("button.primary", { onclick: goTo(open) }, "Go on grading"),
        ),
      ],
      h("div", { role: "status" }, results()),
      state.audit.reason && h("p.banner.warning", `The audit is incomplete: ${state.audit.reason}.`),
      sampleForm(),
      h("p.hint", state.status.sample_advice),
      problem(state.problem),
    );
  }

  function draw() {
    if (state.missing) return h("div.card.empty", heading("No such audit"));
    if (!state.status) return loading();
    const { available, instructions } = state.status;
    const rubric = instructions.map((text) => h("p.text", text));
    if (state.step) return stepScreen(state, controls, progress(), rubric);
    return [
      h("div.title", heading("Grade replies"), h("a", { href: `#/audits/${id}` }, state.audit.name)),
      available
        ? [overview(), h("section.card.overview", h("h2", "What to look for"), rubric)]
        : h("p.card", "This audit asks for no replies that people can grade."),
    ];
  }

  const pollMs = () => (state.audit?.settled ? 10_000 : 1000);
  return { key: `grade-${id}`, title: () => "Grade replies", draw, refresh, pollMs };
}
