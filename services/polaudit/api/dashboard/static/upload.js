// Uploading a file of one's own: shows how the server reads it, and lets that be changed.

import { sendFile } from "./api.js";
import { ask, redrawDialog } from "./dialog.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { field, problem, scroller, select, table, withCode } from "./parts.js";

const TYPING_MS = 500; // each reading sends the file again

/** A button that picks a file, and passes it to `take`. */
export function filePicker(words, take, accept) {
  function onchange({ target }) {
    const [file] = target.files;
    target.value = ""; // so that the same file can be picked again
    if (file) take(file);
  }
  return h("label.button", words, h("input.unseen", { type: "file", accept, onchange }));
}

/**
 * Previews `file` as the `sort` of upload that the server listed, and on agreement calls
 * `use(stored, base)`. A sort that extends an entry takes one of `bases`: a `name` and an `entry`.
 */
export function offerUpload(file, sort, { bases, maxBytes, use }) {
  const state = { reading: null, settings: [], busy: true, base: bases.length - 1, open: false };
  const values = {};
  let latest = 0;

  function send(suffix) {
    if (file.size > maxBytes) throw new Error(`An upload holds at most ${count(maxBytes)} bytes.`);
    const query = new URLSearchParams({ filename: file.name, settings: JSON.stringify(values) });
    if (sort.extends) query.set("extends", JSON.stringify(bases[state.base].entry));
    return sendFile(`/v1/uploads/${sort.name}${suffix}?${query}`, file);
  }

  async function read(waitMs = 0) {
    const mine = ++latest;
    state.busy = true;
    redrawDialog();
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    if (mine !== latest) return;
    let reading;
    try {
      reading = await send("/preview");
    } catch (error) {
      reading = { problem: error.message, settings: state.settings };
    }
    if (mine !== latest) return;
    const { settings } = reading;
    const open = state.open || Boolean(reading.problem) || settings.length < 3;
    Object.assign(state, { reading, settings, open, busy: false });
    // A setting that is no longer on show must not go on having an effect.
    const gone = Object.keys(values).filter((name) => !settings.some((one) => one.name === name));
    for (const name of gone) delete values[name];
    if (gone.length) read();
    else redrawDialog();
  }

  function setting({ name, label, choices, hint }) {
    const value = values[name] ?? "";
    function choose(chosen) {
      values[name] = chosen;
      read(choices.length ? 0 : TYPING_MS);
    }
    const typed = {
      value,
      oninput: (event) => choose(event.target.value),
      onkeydown: (event) => event.key === "Enter" && event.preventDefault(),
    };
    const control = choices.length ? select(choices, value, choose, label) : h("input", typed);
    return h("div", { key: name }, field(label, control, hint));
  }

  function baseMenu() {
    function choose(at) {
      state.base = Number(at);
      read();
    }
    const names = bases.map(({ name }, at) => [String(at), name]);
    return field("Add to", select(names, String(state.base), choose, "Add to"));
  }

  const content = () => [
    h("p.hint", sort.hint),
    sort.extends && baseMenu(),
    h(
      "div.reading",
      { "aria-busy": String(state.busy), "aria-live": "polite" },
      !state.reading && h("p.muted", "Reading…"),
      state.reading?.preview && preview(state.reading.preview),
      state.reading?.problem && problem(withCode(state.reading.problem)),
    ),
    state.settings.length > 0 &&
      h(
        "details",
        { open: state.open },
        h("summary", "Change how it is read"),
        h("div.settings", state.settings.map(setting)),
      ),
  ];

  async function act() {
    if (state.busy) throw new Error("The file is still being read. Look at the preview first.");
    if (state.reading.problem) throw new Error("The file cannot be used as it is: see above.");
    use(await send(""), sort.extends ? bases[state.base] : null);
  }

  ask({ title: h("bdi", file.name), content, no: "Cancel", yes: "Use this file", act });
  read();
}

function preview({ summary, columns, rows, notes }) {
  const cells = (row) => row.map((cell) => h("td", { dir: "auto" }, cell));
  // `table` takes a heading that starts with ">" for one of numbers.
  const headings = columns.map((text) => text.replace(/^>/, " >"));
  const body = rows.map((row) => h("tr", cells(row)));
  return [
    h("p.total", summary),
    scroller("The first rows, as they were read", table("preview", headings, body)),
    h(
      "ul.remarks",
      notes.map((note) => h("li", withCode(note))),
    ),
  ];
}
