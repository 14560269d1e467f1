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

function turnItem(step, at, onChoose) {
  const button = element("button", "turn");
  if (at === 0 && step.turn) button.append(bubble("system", step.prompt ?? code(step.system ?? "…")));
  if (step.turn) button.append(userBubble(step));
  button.append(bubble("system", step.text ?? code(step.logged ?? step.act)));
  button.addEventListener("click", () => onChoose(at));
  return element("li", step.ended ? "ended" : "", button);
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
  if (hadFocus) item.firstChild.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}
