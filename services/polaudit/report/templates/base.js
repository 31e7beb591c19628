// The report reads without its scripts. They are joined in the order of their names.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each model's page, by its name and by its shorter name in charts.
const modelPages = new Map(
  all("details.model").flatMap((page) => [[page.dataset.label, page], [page.querySelector("b").textContent, page]]),
);

// Parses a model's page, if a large report has put that off.
function parsePage(page) {
  const deferred = page.querySelector(":scope > div > noscript");
  if (deferred) deferred.outerHTML = deferred.textContent;
}
const idOf = (fold) => fold.querySelector(":scope > div").id;

// A mark's note names its model first, as in "model · score".
const pageOfMark = (note) => modelPages.get(note.textContent.split(" · ")[0]);
