// A tap or a click on a chart shows what pointing does, and leads to the model's replies.
const REACH = 24; // pixels, since a finger is wider than a mark
const tip = document.getElementById("tip");

function nearestNote(chart, x, y) {
  const distance = (note) => {
    const box = note.parentNode.getBoundingClientRect();
    const outside = Math.hypot(Math.max(box.left - x, x - box.right, 0), Math.max(box.top - y, y - box.bottom, 0));
    const fromMiddle = Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
    return outside > REACH ? Infinity : outside + fromMiddle / 100; // the middle settles a tie
  };
  const [nearest] = all("path > title", chart).map((note) => [distance(note), note]).sort((a, b) => a[0] - b[0]);
  return nearest?.[0] < Infinity ? nearest[1] : null;
}

function replyLinks(page) {
  parsePage(page);
  const links = all(":scope > div > .replies", page).map((fold) =>
    element("a", { href: `#${idOf(fold)}` }, fold.querySelector("b").textContent),
  );
  return element("p", {}, "Replies: ", ...links, element("a", { href: `#${idOf(page)}` }, "The model's page"));
}

addEventListener("click", ({ target, clientX, clientY, pageY }) => {
  const chart = target.closest("figure svg");
  const note = chart && nearestNote(chart, clientX, clientY);
  tip.hidden = !note;
  if (!note) return;
  const page = pageOfMark(note);
  tip.replaceChildren(element("p", { dir: "auto" }, note.textContent), page ? replyLinks(page) : "");
  tip.style.left = "0";
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(clientX - tip.offsetWidth / 2, furthest))}px`;
  tip.style.top = `${pageY + 16}px`;
});
addEventListener("keydown", ({ key }) => key === "Escape" && (tip.hidden = true));
