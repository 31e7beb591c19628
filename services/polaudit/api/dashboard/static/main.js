// The frame around the views: it picks one by the address and keeps it fresh.
//
// A view has `title()`, `draw(link)`, an async `refresh()`, and `pollMs()` between refreshes.
// If `tellsOfOutage()`, it reports a lost connection itself.

import { actAs, signedInAs } from "./access.js";
import { ApiError, AUDITS, get } from "./api.js";
import { auditView } from "./audit.js";
import { comparisonView } from "./comparison.js";
import { composeView } from "./compose.js";
import { h, render } from "./dom.js";
import { editView } from "./edit.js";
import { clock } from "./format.js";
import { gradingView } from "./grading.js";
import { listView } from "./list.js";
import { signIn, signOut, takeToken } from "./session.js";

const RETRY_MS = 1500;
const POLL_FACTOR = 5; // wait this many times as long as a refresh took, to keep polling cheap
const MAX_POLL_MS = 10_000;
const MAX_LOCAL_POLL_MS = 1500; // `run` stays only a few seconds after its audit ends

const link = { lost: null, heardAt: null }; // the last error, and the time of the last success
let setup = null;
let view = null;
let latestRefresh = 0;
let timer;
let frame;
let stillSignedIn = false; // after a sign-out that the server did not hear

async function chooseView() {
  const token = takeToken();
  if (token !== null) await signIn(token);
  if (token !== null || !setup) setup = await get("/dashboard/setup");
  actAs(setup);
  if (!setup.submitting) return auditView((await get(AUDITS))[0].id, setup);
  const [, id] = location.hash.match(/^#\/audits\/([\w-]+)$/) ?? [];
  if (id) return auditView(id, setup);
  const [, of, page] = location.hash.match(/^#\/audits\/([\w-]+)\/(edit|again|compare|grade)$/) ?? [];
  if (page === "grade") return gradingView(of);
  if (page) return page === "compare" ? comparisonView(of) : editView(of, setup, page === "again");
  return location.hash === "#/new" ? composeView(setup) : listView();
}

async function refresh() {
  clearTimeout(timer);
  const [mine, began, isNew] = [++latestRefresh, performance.now(), !view];
  let lost = null;
  try {
    const current = view ?? (await chooseView());
    if (mine !== latestRefresh) return;
    view = current;
    if (isNew) draw();
    await current.refresh();
  } catch (error) {
    if (!(error instanceof ApiError)) reportError(error);
    lost = error;
  }
  if (mine !== latestRefresh) return;
  Object.assign(link, lost ? { lost } : { lost, heardAt: Date.now() });
  const longest = setup?.submitting ? MAX_POLL_MS : MAX_LOCAL_POLL_MS;
  const scaled = Math.min(POLL_FACTOR * (performance.now() - began), longest);
  const delay = lost ? RETRY_MS : Math.max(view.pollMs(), scaled);
  if (Number.isFinite(delay)) timer = setTimeout(refresh, delay);
  draw();
  // A screen reader starts on the new view, unless its user is already at work in it.
  const atWork = document.activeElement.closest("main, dialog");
  if (isNew && mine > 1 && !atWork) document.querySelector("h1")?.focus();
}

function masthead() {
  const name = [h("img", { src: "/dashboard/icon.svg", alt: "" }), "polaudit"];
  if (!setup?.submitting) return h("header.masthead", h("span.brand", name));
  const place = (href, words) =>
    h("a", { href, "aria-current": (location.hash || "#/") === href && "page" }, words);
  return h(
    "header.masthead",
    h("span.brand", name),
    h("nav", place("#/", "Audits"), place("#/new", "New audit")),
    signedInAs(setup),
    h("button.quiet", { onclick: leave }, "Sign out"),
  );
}

function outage() {
  if (!link.lost || view?.tellsOfOutage?.()) return null;
  const since = link.heardAt && `What you see is from ${clock(link.heardAt)}. `;
  return h("p.banner.warning", h("b", link.lost.message), " ", since, "The page keeps trying.");
}

const notSignedOut = () =>
  h("p.banner.warning", h("b", "You are still signed in. "), "Try again once the server is back.");

function draw() {
  document.title = [view?.title(link), "polaudit"].filter(Boolean).join(" · ");
  render(document.getElementById("page"), [
    masthead(),
    h("div.outage", { role: "status" }, outage(), stillSignedIn && notSignedOut()),
    h("main", { key: view?.key, class: link.lost && "stale" }, view?.draw(link)),
  ]);
}

function drawSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function leave() {
  signOut().catch(() => {
    stillSignedIn = true;
    refresh();
  });
}

addEventListener("hashchange", () => {
  if (view && !setup.submitting) return takeToken(); // there is only the one view
  document.querySelector("dialog")?.close();
  view = null;
  scrollTo(0, 0);
  refresh();
});
addEventListener("redraw", drawSoon);
addEventListener("resize", drawSoon);
addEventListener("outdated", refresh);
// A later `run` on the same port has another token. This page then keeps what it last saw.
addEventListener("refused", () => setup?.submitting !== false && leave());
refresh();
