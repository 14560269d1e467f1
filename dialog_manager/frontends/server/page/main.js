// The page's state and controls. A step is a reply of the turn protocol, with what the user typed as `said`.

import { call, callJson, persist } from "./api.js";
import { Dialogue } from "./dialogue.js";
import { byId, counted, element, isPressed, setPressed } from "./dom.js";
import { inspect } from "./inspector.js";
import { positionField, sharePosition } from "./position.js";
import { fallBackOnServer, listen, speak, stopListening, stopSpeaking } from "./speech.js";
import { drawTranscript, drawWaiting } from "./transcript.js";

const [text, mic, aloud, policy] = ["text", "mic", "aloud", "policy"].map(byId);
const invitation = text.placeholder;

let about = null;
let live = null;
let log = null; // {file, steps} while one is open
let current = 0;
let latest = null; // the live dialogue's last step, when it was last drawn
let queue = Promise.resolve();

/** Run a job after those before it, and show why if it fails. */
function inOrder(job) {
  queue = queue
    .then(() => {
      notify("");
      return job();
    })
    .catch((error) => notify(error.message));
}

function notify(message) {
  byId("notice").textContent = message;
}

const liveSteps = () => (about ? [about.greeting, ...live.expired, ...live.turns] : []);

function show(at = Infinity) {
  const steps = log?.steps ?? liveSteps();
  const waiting = log ? [] : live.unanswered;
  current = Math.max(0, Math.min(at, steps.length - 1));
  byId("composer").hidden = byId("save").hidden = Boolean(log);
  byId("stepper").hidden = !log;
  byId("suggestions").hidden = Boolean(log) || steps.length > 1 || live.underWay || live.waiting.length > 0;
  byId("save").disabled = !live.turns.length;
  Object.assign(byId("position"), { max: steps.length, value: current + 1 });
  if (steps.length) {
    const last = steps[current - 1];
    inspect(steps[current], last?.ended || last?.expired ? undefined : last, about.slots.map((slot) => slot.name));
  }
  drawTranscript(steps, current, show);
  drawWaiting(waiting, log ? null : live.fault, current >= steps.length - 1);
}

// The live dialogue

/** For a reload, and for a copy of this tab. */
function remember() {
  try {
    sessionStorage.setItem("dialogue", JSON.stringify({ ...live.saved, draft: text.value }));
  } catch {
    notify("This text is too long for the browser to keep, so a reload would lose it.");
  }
}

function changed() {
  remember();
  const last = liveSteps().at(-1);
  if (last !== latest) byId("announcer").textContent = last?.text ?? "";
  if (!log) show(last === latest && !live.waiting.length ? current : Infinity);
  latest = last;
}

/** Puts the words of messages that were not taken back where they were typed. */
function giveBack(messages) {
  text.value = [...messages.map(({ fields }) => fields.text), text.value].filter(Boolean).join(" ");
}

function failed(error, messages) {
  notify(error.message);
  giveBack(messages);
}

function restart() {
  giveBack(live.close());
  live = new Dialogue({}, { changed, failed });
  log = null;
  notify("");
  changed();
  show();
}

const sayAloud = (reply) => speak(reply).catch((error) => notify(`The reply cannot be read aloud. ${error.message}`));

function takeTurn(fields) {
  notify("");
  return live.send({ ...fields, ...positionField() }, policy.value);
}

async function send(fields) {
  const asked = live;
  const reply = await takeTurn(fields);
  if (reply && asked === live && isPressed(aloud)) await sayAloud(reply);
}

let conversation = 0;

/** Listen and answer in turn, until a goodbye, a silence or a press of the button. */
async function converse() {
  const mine = ++conversation;
  setPressed(mic, true);
  stopSpeaking();
  try {
    while (mine === conversation) {
      text.placeholder = "Listening…";
      const fields = await listen((partial) => (text.placeholder = partial));
      text.placeholder = invitation;
      if (!fields || mine !== conversation) break;
      const reply = await takeTurn(fields);
      if (reply && mine === conversation) await sayAloud(reply);
      if (!reply?.listen) break;
    }
  } catch (error) {
    notify(error.message);
  }
  if (mine === conversation) hush();
}

function hush() {
  conversation++;
  stopListening();
  stopSpeaking();
  setPressed(mic, false);
  text.placeholder = invitation;
}

async function saveLog() {
  const blob = new Blob([await call(`dialogues/${live.session}`)]);
  const href = URL.createObjectURL(blob);
  Object.assign(element("a"), { href, download: `dialogue-${live.session}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function suggest() {
  const slots = about.slots.filter((slot) => slot.role === "ask" && slot.kind === "text" && slot.examples.length > 1);
  const ideas = slots.slice(0, 1).map((slot) => [slot.examples[0], { text: slot.examples[0] }]);
  if (slots.length) {
    const [first, second] = slots[Math.min(1, slots.length - 1)].examples;
    const asr = [{ text: first, score: 0.5 }, { text: second, score: 0.35 }];
    ideas.push([`an unsure recogniser: “${first}” or “${second}”`, { asr }]);
  }
  const buttons = ideas.map(([label, fields]) => {
    const button = element("button", "", label);
    button.addEventListener("click", () => live.waiting.length || live.turns.length || send(fields)); // once, if clicked twice
    return button;
  });
  byId("suggestions").replaceChildren(...(buttons.length ? ["Try", ...buttons] : []));
}

// A log

async function openLog(file, dialogue = 0, at = 0) {
  const found = await callJson("replay", { name: file.name, dialogue, policy: policy.value }, file);
  const wasOpen = log?.file === file;
  if (!wasOpen) {
    const choices = found.dialogues.map(({ id, turns }, at) => new Option(`${id} · ${counted(turns, "turn")}`, at));
    byId("dialogue").replaceChildren();
    for (const choice of choices) byId("dialogue").add(choice);
  }
  log = { file, steps: found.turns };
  show(at);
  if (!wasOpen) byId("next").focus();
  const faults = found.skipped ? `Skipped ${counted(found.skipped, "fault")}. ${found.faults.join(". ")}` : "";
  notify(`${doubt(found)} ${faults}`.trim());
}

/** Why the belief may be emptier than the log's dialogue deserves. */
function doubt({ unknown, turns }) {
  const guess = "The log may be of another domain.";
  if (unknown.length) return `${guess} This one does not have: ${unknown.join(", ")}.`;
  const hasWish = ({ belief }) => belief.excluded || Object.keys(belief.goal).length;
  return turns.some(hasWish) ? "" : `${guess} No turn holds a wish that this one knows.`;
}

// Controls

async function begin() {
  const retrying = "The server does not answer. Trying again…";
  about = await persist(() => callJson("about"), () => notify(retrying));
  if (byId("notice").textContent === retrying) notify("");
  fallBackOnServer(about.speech);
  const chosen = sessionStorage.getItem("policy");
  policy.replaceChildren(...about.policies.map((name) => new Option(name, name, false, name === chosen)));
  byId("domain").textContent = counted(about.venues, "venue");
  byId("locate").hidden = !(about.placed && navigator.geolocation);
  suggest();
  changed();
  if (matchMedia("(pointer: fine)").matches) text.focus(); // on a phone it would raise the keyboard
}

const on = (id, event, listener) => byId(id).addEventListener(event, listener);

on("composer", "submit", (event) => {
  event.preventDefault();
  const typed = text.value;
  if (!typed.trim()) return;
  hush();
  text.value = "";
  send({ text: typed });
});
on("text", "input", remember);
on("mic", "click", () => (isPressed(mic) ? hush() : converse()));
on("aloud", "click", () => {
  setPressed(aloud, !isPressed(aloud));
  if (isPressed(aloud) && about) sayAloud(liveSteps().at(-1));
  else stopSpeaking();
});
on("locate", "click", () => sharePosition(byId("locate"), notify));
on("restart", "click", () => {
  hush();
  restart();
});
on("policy", "change", () => {
  sessionStorage.setItem("policy", policy.value);
  if (log) inOrder(() => openLog(log.file, byId("dialogue").value, current));
});
on("save", "click", () => inOrder(saveLog));
on("open", "click", () => byId("file").click());
on("file", "change", ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  hush();
  if (file) inOrder(() => openLog(file));
});
on("dialogue", "change", ({ target }) => inOrder(() => openLog(log.file, target.value)));
on("position", "input", ({ target }) => show(target.value - 1));
on("previous", "click", () => show(current - 1));
on("next", "click", () => show(current + 1));
on("close", "click", () => {
  log = null;
  notify("");
  show();
  text.focus();
});

for (const button of document.querySelectorAll(".views button")) {
  button.addEventListener("click", () => {
    document.querySelector("main").dataset.view = button.dataset.view;
    for (const each of button.parentNode.children) setPressed(each, each === button);
    show(current);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return hush();
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const upDown = byId("transcript").contains(event.target) ? { ArrowUp: -1, ArrowDown: 1 } : {};
  const move = { ArrowLeft: -1, ArrowRight: 1, ...upDown }[event.key];
  if (move) {
    event.preventDefault();
    show(current + move);
  }
});

// The dialogue may have gone on in another tab.
window.addEventListener("focus", () => live.refresh());
document.addEventListener("visibilitychange", () => document.hidden || live.refresh());

const { draft = "", ...saved } = JSON.parse(sessionStorage.getItem("dialogue")) ?? {};
text.value ||= draft;
live = new Dialogue(saved, { changed, failed });
live.resume();
show();
byId("send").disabled = false; // until now, Enter would have loaded the page again
inOrder(begin);
