// The conversation. Each turn is a button that shows its inside.

import { breakable, byId, counted, element, percent } from "./dom.js";

const code = (act) => element("code", "", ...breakable(act));

function bubble(speaker, content, note) {
  const who = element("span", "unseen", speaker === "user" ? "You: " : "System: ");
  return element("span", `bubble ${speaker}`, who, content, ...(note ? [element("small", "", note)] : []));
}

function userBubble({ said, heard, explanation: { asr } }) {
  if (said?.trim()) return bubble("user", said);
  if (asr?.[0]?.text) {
    const others = asr.length > 1 ? ` · ${counted(asr.length - 1, "other reading")}` : "";
    return bubble("user", asr[0].text, `${percent(asr[0].score)}${others}`);
  }
  return bubble("user", said == null && !asr && heard.length ? code(heard[0].act) : element("i", "", "(silence)"));
}

function outcome({ action, handover }) {
  if (action?.status) return `${action.name} · ${action.cause ?? action.status}`;
  return handover ? "handed over to a person" : undefined;
}

function turnItem(step, at, onChoose) {
  const button = element("button", "turn");
  if (at === 0 && step.turn) button.append(bubble("system", step.prompt ?? code(step.system ?? "…")));
  if (step.turn) button.append(userBubble(step));
  const reply = step.text === "" ? element("i", "", "(listening)") : (step.text ?? code(step.logged ?? step.act));
  button.append(bubble("system", reply, outcome(step)));
  button.addEventListener("click", () => onChoose(at));
  return element("li", step.ended ? "ended" : step.expired ? "expired" : "", button);
}

let drawn = [];

export function drawTranscript(steps, current, onChoose) {
  const list = byId("transcript");
  if (!drawn.every((step, at) => step === steps[at])) list.replaceChildren();
  for (let at = list.children.length; at < steps.length; at++) list.append(turnItem(steps[at], at, onChoose));
  drawn = [...steps];
  const hadFocus = list.contains(document.activeElement);
  [...list.children].forEach((item, at) => {
    item.firstChild.setAttribute("aria-current", at === current);
    item.firstChild.tabIndex = at === current ? 0 : -1; // one stop for Tab; the arrow keys go between turns
  });
  const item = list.children[current];
  if (!item) return;
  if (hadFocus) item.firstChild.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

/** The messages that await a reply, and what holds it up. `follow` scrolls to them. */
export function drawWaiting(messages, fault, follow) {
  const words = ({ text, asr }) => text ?? asr?.[0]?.text ?? asr?.[0]?.transcript ?? element("i", "", "(speech)");
  byId("waiting").replaceChildren(...messages.map(({ fields }) => bubble("user", words(fields))));
  const cause = fault?.code === "unreachable" ? "The server does not answer." : "The server cannot go on just now.";
  const status = fault ? `${cause} Trying again…` : messages.length ? "Waiting for the reply…" : "";
  if (byId("status").textContent !== status) byId("status").textContent = status; // or it would be read out again
  byId("status").classList.toggle("late", Boolean(fault));
  if (follow) byId("waiting").lastChild?.scrollIntoView({ block: "nearest" });
}
