// Calls to the server. The browser's own credential travels as a cookie; a token is asked for when needed.

import { byId } from "./dom.js";

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

function askForToken(wasWrong) {
  const dialog = byId("unlock");
  byId("unlock-why").textContent = wasWrong ? "That token was not accepted." : "It is kept until you close this tab.";
  byId("token").value = "";
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", () => done(byId("token").value.trim()), { once: true }));
}

/** The response to a GET, or to a POST if there is a body. Paths are relative, for the sake of proxies. */
export async function call(path, query = {}, body = undefined) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, {
      method: body === undefined ? "GET" : "POST",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body,
    }).catch(() => {
      throw new Refusal({ code: "unreachable", message: "The server does not answer. Try again when it is back." });
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const reply = await response.json().catch(() => ({}));
      throw new Refusal(reply.error ?? { code: "http", message: `The server answered ${response.status}.` });
    }
    sessionStorage.setItem("token", (await askForToken(Boolean(token))).replace(/[^!-~]/g, ""));
  }
}

export const callJson = async (...request) => (await call(...request)).json();
