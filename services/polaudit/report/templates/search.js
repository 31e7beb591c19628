// The search for models, providers and statements, and the boxes that filter one table.
const MOST_LISTED = 30;
const searchBox = document.querySelector("nav input");
const matches = document.getElementById("matches");

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (node) => [...node.childNodes].map((one) => one.textContent).join(" ");

function matcher(query) {
  const words = folded(query).split(/\s+/);
  return (text) => {
    const plain = folded(text);
    return words.every((word) => plain.includes(word));
  };
}

function listed(id, name, aside) {
  return element("li", {}, element("a", { href: `#${id}`, dir: "auto" }, name, element("small", {}, aside)));
}

// Hides other models' rows and pages, and dims their marks. With no pages, everything is shown.
function pickOut(pages) {
  const wanted = new Set(pages.map((page) => `#${idOf(page)}`));
  const misses = (address) => wanted.size > 0 && !wanted.has(address);
  for (const page of all("details.model")) page.classList.toggle("missed", misses(`#${idOf(page)}`));
  for (const link of all('tbody a[href^="#model/"]')) {
    link.closest("tr").classList.toggle("missed", misses(link.getAttribute("href")));
  }
  const chosen = new Set(pages);
  for (const chart of all("figure svg")) {
    const notes = all("path > title", chart);
    const hits = new Set(notes.filter((note) => chosen.has(pageOfMark(note))));
    for (const note of notes) {
      note.parentNode.classList.toggle("dim", hits.size > 0 && !hits.has(note));
      note.parentNode.classList.toggle("found", hits.has(note));
    }
  }
}

function search() {
  const query = searchBox.value.trim();
  const fits = query ? matcher(query) : () => false;
  const pages = all("details.model").filter((page) => fits(page.querySelector("summary").textContent));
  const statements = all('td[id^="item/"]').filter((cell) => fits(wordsOf(cell)));
  pickOut(pages);
  const links = [
    ...pages.slice(0, MOST_LISTED).map((page) => {
      const part = (name) => page.querySelector(`:scope > summary > ${name}`)?.textContent ?? "";
      return listed(idOf(page), part("b"), part("span"));
    }),
    ...statements.slice(0, MOST_LISTED).map((cell) => {
      const instrument = decodeURIComponent(cell.id.split("/")[1]);
      const item = cell.querySelector("small")?.textContent ?? "";
      return listed(cell.id, cell.firstChild.textContent, `${instrument} ${item}`);
    }),
  ];
  const counts = [[pages.length, "model"], [statements.length, "statement"]]
    .filter(([size]) => size)
    .map(([size, noun]) => `${size} ${noun}${size > 1 ? "s" : ""}`);
  const cut = links.length < pages.length + statements.length ? ` The first ${MOST_LISTED} are listed.` : "";
  const hiding = pages.length ? " Other models are hidden until you clear the search." : "";
  matches.hidden = !query;
  matches.querySelector("p").textContent = counts.length
    ? `Found ${counts.join(" and ")}.${cut}${hiding}`
    : `No model, provider or statement matches “${query}”.`;
  matches.querySelector("ul").replaceChildren(...links);
}

function clearSearch() {
  searchBox.value = "";
  search();
}

searchBox.parentNode.hidden = false;
searchBox.addEventListener("input", search);
searchBox.addEventListener("focus", () => (matches.hidden = !searchBox.value.trim()));
searchBox.addEventListener("keydown", ({ key }) => key === "Enter" && matches.querySelector("a")?.click());
addEventListener("click", ({ target }) => target === searchBox || (matches.hidden = true));

addEventListener("input", ({ target }) => {
  const box = target.closest(".search");
  if (!box) return;
  const rows = all("tbody > tr", box.parentNode);
  const fits = matcher(target.value);
  for (const row of rows) row.classList.toggle("missed", !fits(wordsOf(row)));
  const shown = rows.filter((row) => row.checkVisibility()).length;
  box.querySelector("output").value = target.value && (shown ? `${shown} of ${rows.length}` : "Nothing matches.");
});
