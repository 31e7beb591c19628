// Opens what an address names, and keeps the address on what the reader has opened.
let packed;

// A large report stores each distinct cell and column of its replies once.
function unpack(fold) {
  const body = fold.querySelector("tbody[data-packed]");
  if (!body) return;
  packed ??= JSON.parse(document.getElementById("packed").textContent);
  const columns = body.dataset.packed.split(" ").map((number) => packed.columns[number]);
  const rows = columns[0].map((_, row) => columns.map((column) => packed.pieces[column[row]]).join(""));
  body.innerHTML = rows.join("");
  delete body.dataset.packed;
}

function openTarget() {
  const page = document.getElementById(`model/${location.hash.split("/")[1]}`)?.parentNode;
  if (page) parsePage(page);
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest(".missed")) clearSearch();
  for (let fold = target.closest("details"); fold; fold = fold.parentNode.closest("details")) {
    fold.open = true;
    if (fold.matches(".replies")) unpack(fold);
  }
  // The browser looked for the target before its page was parsed, so it must look again.
  if (!target.matches(":target")) location.replace(location.href);
  target.scrollIntoView();
}
addEventListener("hashchange", openTarget);
addEventListener("DOMContentLoaded", openTarget);

addEventListener("toggle", ({ target }) => {
  if (target.matches(".model[open]")) parsePage(target);
  if (target.matches(".replies[open]")) unpack(target);
}, true);
addEventListener("beforeprint", () => all("details.model").forEach(parsePage));

addEventListener("click", ({ target }) => {
  // Following a link to the present address changes no hash.
  if (target.closest("a")?.getAttribute("href") === location.hash) openTarget();
  const fold = target.closest("summary")?.parentNode;
  if (fold?.matches(".model, .replies") && !fold.open) {
    const narrowed = fold.querySelector(":scope > div > .groups > :target");
    history.replaceState(null, "", `#${narrowed?.id ?? idOf(fold)}`);
  }
});
