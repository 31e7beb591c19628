// The sign-in form. The server puts this in the page, after session.js.

async function enter(token) {
  const problem = document.querySelector(".problem");
  try {
    if (await signIn(token.trim())) location.reload();
    else problem.textContent = "That is not this server's token.";
  } catch {
    problem.textContent = "The server does not answer. Try again shortly.";
  }
}

async function arrive() {
  const token = takeToken();
  if (token !== null) return enter(token);
  // A link from another site arrives without the cookie, which a second try then carries.
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (sessionKey() && !reloaded && (await fetch("/dashboard/setup")).ok) location.reload();
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(document.querySelector("input").value);
});
addEventListener("hashchange", arrive);
arrive();
