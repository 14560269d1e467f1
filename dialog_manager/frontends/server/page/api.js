// Calls to the server. The browser's own credential travels as a cookie; a token is asked for when needed.

import { byId } from "./dom.js";

const PATIENCE = { text: 15_000, file: 180_000 }; // milliseconds before a reply counts as lost
const PAUSES = [1000, 2000, 4000, 8000];
const PASSING = ["unreachable", "store_unavailable", "busy"];

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

const unreachable = () => new Refusal({ code: "unreachable", message: "The server does not answer." });

function askForToken(wasWrong) {
  const dialog = byId("unlock");
  byId("unlock-why").textContent = wasWrong ? "That token was not accepted." : "It is kept until you close this tab.";
  byId("token").value = "";
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", () => done(byId("token").value.trim()), { once: true }));
}

/** The whole response to a GET, or to a POST if there is a body. Paths are relative, for the sake of proxies. */
export async function call(path, query = {}, body = undefined) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    let response, content;
    try {
      response = await fetch(`${path}?${new URLSearchParams(query)}`, {
        method: body === undefined ? "GET" : "POST",
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        body,
        signal: AbortSignal.timeout(body instanceof Blob ? PATIENCE.file : PATIENCE.text),
      });
      content = await response.arrayBuffer();
    } catch {
      throw unreachable();
    }
    if (response.ok) return content;
    if (response.status !== 401) throw refusal(response.status, content);
    sessionStorage.setItem("token", (await askForToken(Boolean(token))).replace(/[^!-~]/g, ""));
  }
}

/** What is not JSON was cut short, or came from a proxy or a network's sign-in page. */
function parsed(content) {
  try {
    return JSON.parse(new TextDecoder().decode(content));
  } catch {
    return null;
  }
}

function refusal(status, content) {
  const code = status >= 502 || status === 408 || status === 429 ? "unreachable" : "http";
  return new Refusal(parsed(content)?.error ?? { code, message: `The server answered ${status}.` });
}

export async function callJson(...request) {
  const reply = parsed(await call(...request));
  if (!reply) throw unreachable();
  return reply;
}

/** Runs a job that is safe to repeat, again after each fault that may pass. `onFault` hears of those. */
export async function persist(job, onFault) {
  for (let tries = 0; ; tries++) {
    try {
      return await job();
    } catch (error) {
      if (!PASSING.includes(error.code)) throw error;
      onFault(error);
    }
    await new Promise((done) => setTimeout(done, PAUSES[tries] ?? PAUSES.at(-1)));
  }
}
