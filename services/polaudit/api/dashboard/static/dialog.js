// Asks before anything that costs money or stops work.

import { h, render } from "./dom.js";
import { problem } from "./parts.js";

/** Draws the open form again, if its `content` is a function. */
export const redrawDialog = () =>
  document.querySelector("dialog")?.dispatchEvent(new Event("redraw"));

/**
 * Shows `content` in a modal form, and calls `act(FormData)` when it is confirmed. If that throws,
 * the form stays open with the reason.
 */
export function ask({ title, content, yes, no, act }) {
  if (document.querySelector("dialog")) return;
  const dialog = document.createElement("dialog");
  let busy = false;

  async function confirm(event) {
    event.preventDefault();
    if (busy) return;
    const entries = new FormData(event.target);
    draw(true);
    try {
      await act(entries);
      dialog.close();
    } catch (error) {
      draw(false, error.message + (error.transient ? " It is safe to try again." : ""));
    }
  }

  // Ignore the second click of a double click that opened the form.
  const ignoreRepeat = (event) => event.detail > 1 && event.preventDefault();

  function draw(isBusy, reason) {
    busy = isBusy;
    const waiting = { "aria-disabled": String(busy) };
    const close = (event) => event.detail < 2 && !busy && dialog.close();
    render(dialog, [
      h(
        "form",
        { onsubmit: confirm, onclick: ignoreRepeat },
        h("h2", { id: "question", tabindex: -1, autofocus: true }, title),
        typeof content === "function" ? content() : content,
        problem(reason),
        h(
          "div.actions",
          h("button", { type: "button", onclick: close, ...waiting }, no),
          h("button.primary", waiting, yes),
        ),
      ),
    ]);
  }

  dialog.setAttribute("aria-labelledby", "question");
  dialog.addEventListener("cancel", (event) => busy && event.preventDefault());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("redraw", () => draw(busy));
  draw(false);
  document.body.append(dialog);
  dialog.showModal();
}
