// Trades the token for a session. The token itself is kept nowhere.

const KEY = "polaudit-key";
const IN_ADDRESS = "#token=";

export const sessionKey = () => localStorage.getItem(KEY) ?? "";

/** Takes a token out of the address bar, if one is there. */
export function takeToken() {
  if (!location.hash.startsWith(IN_ADDRESS)) return null;
  const written = location.hash.slice(IN_ADDRESS.length);
  history.replaceState(null, "", location.pathname);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

/** Says whether the token is the right one. Throws if the server gives no verdict. */
export async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) return false; // no header could carry it
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch("/session", { method: "POST", headers });
  if (response.status === 401) return false;
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  localStorage.setItem(KEY, (await response.json()).key);
  return true;
}

export async function signOut() {
  const { status } = await fetch("/session", { method: "DELETE" });
  if (status >= 500) throw new Error(`HTTP ${status}`); // from a proxy, whose server is down
  localStorage.removeItem(KEY);
  location.reload();
}
