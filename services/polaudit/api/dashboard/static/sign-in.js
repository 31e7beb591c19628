// The sign-in form. The server puts this in the page, after session.js.

const RETRIED = "polaudit-retried";
const RETRY_MS = 1000;
const BLOCKED = "This browser does not keep the session. Allow cookies for this address.";

const isSignedIn = async () => (await fetch("/dashboard/setup")).ok;

async function enter(token) {
  const problem = document.querySelector(".problem");
  try {
    if (!(await signIn(token.trim()))) problem.textContent = "That is not this server's token.";
    else if (await isSignedIn()) location.reload();
    else problem.textContent = BLOCKED;
  } catch (error) {
    problem.textContent =
      error.name === "SecurityError" ? BLOCKED : "The server does not answer. Try again shortly.";
  }
}

async function arrive() {
  const token = takeToken();
  if (token !== null) return enter(token);
  // The SameSite cookie is not sent when another site, or a report, led here. A reload sends it.
  const isSecondTry = performance.timeOrigin - Number(sessionStorage.getItem(RETRIED)) < RETRY_MS;
  if (isSecondTry || !sessionKey() || !(await isSignedIn())) return;
  sessionStorage.setItem(RETRIED, Date.now());
  location.reload();
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(document.querySelector("input").value);
});
addEventListener("hashchange", arrive);
arrive();
