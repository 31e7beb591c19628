// The report reads without this. It opens linked pages, finds models and rows, and unfolds for print.
const all = (selector) => [...document.querySelectorAll(selector)];

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", openTarget);
openTarget();

const search = document.querySelector("nav input");
if (search) {
  search.hidden = false;
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    const misses = (node) => !node.textContent.toLowerCase().includes(wanted);
    for (const name of all("details.model > summary > b")) name.closest("details").hidden = misses(name);
    for (const link of all('td > a[href^="#model/"]')) link.closest("tr").hidden = misses(link);
    for (const chart of all("figure svg")) {
      const tips = [...chart.querySelectorAll("title")];
      const found = wanted && !tips.every(misses);
      for (const tip of tips) {
        tip.parentNode.classList.toggle("dim", found && misses(tip));
        tip.parentNode.classList.toggle("found", found && !misses(tip));
      }
    }
  });
}

for (const box of all(".grid > .search")) {
  const rows = [...box.parentNode.querySelectorAll("tbody > tr")];
  box.hidden = false;
  box.addEventListener("input", ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    box.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
}

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details:not([open])").filter((one) => !one.closest(".model"));
  for (const one of unfolded) one.open = true;
});
addEventListener("afterprint", () => {
  for (const one of unfolded) one.open = false;
});
