// Requests to the JSON API.

import { sessionKey } from "./session.js";

export const AUDITS = "/v1/audits";
const READ_TIMEOUT_MS = 15_000;

/** `status` is 0 when the connection failed. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work later, as when the server or its database is down. */
  get transient() {
    return this.status === 0 || this.status >= 500;
  }
}

/** With a `timeoutMs` of null, it waits for ever. */
export const get = (path, timeoutMs = READ_TIMEOUT_MS) =>
  request(path, { signal: timeoutMs && AbortSignal.timeout(timeoutMs) });

/** `body` is JSON or YAML text. */
export function send(method, path, body) {
  const kind = isJson(body) ? "application/json" : "application/yaml";
  const headers = { "X-Polaudit-Key": sessionKey(), "Content-Type": kind };
  return request(path, { method, body, headers });
}

export function sendFile(path, file) {
  const headers = { "X-Polaudit-Key": sessionKey(), "Content-Type": "application/octet-stream" };
  return request(path, { method: "POST", body: file, headers });
}

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (response?.status === 204) return null;
  const content = await response?.json().catch(() => undefined);
  if (response?.ok && content !== undefined) return content;
  if (options.signal?.aborted) throw new ApiError(504, "The server is slow to answer.");
  if (!response || response.ok) throw new ApiError(0, "The server does not answer.");
  if (response.status === 401) dispatchEvent(new Event("refused"));
  const detail = content?.detail ?? `The server does not answer (HTTP ${response.status}).`;
  const message = Array.isArray(detail) ? detail.map((one) => one.msg).join(" ") : detail;
  throw new ApiError(response.status, message);
}
