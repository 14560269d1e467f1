// The page's state and controls. A step is a reply of the turn protocol, with what the user typed as `said`.

import { call, callJson } from "./api.js";
import { byId, counted, element, isPressed, setPressed } from "./dom.js";
import { inspect } from "./inspector.js";
import { fallBackOnServer, listen, speak, stopListening, stopSpeaking } from "./speech.js";
import { drawTranscript } from "./transcript.js";

const [text, mic, aloud, policy] = ["text", "mic", "aloud", "policy"].map(byId);
const invitation = text.placeholder;

let about = null;
let live = JSON.parse(sessionStorage.getItem("live")); // {session, steps}; a reload goes on from here
let log = null; // {file, steps} while one is open
let current = 0;
let queue = Promise.resolve();

/** Run a job after those before it, and show why if it fails. Resolves to its result, or to undefined. */
function inOrder(job) {
  queue = queue
    .then(() => {
      notify("");
      return job();
    })
    .catch((error) => notify(error.message));
  return queue;
}

function notify(message) {
  byId("notice").textContent = message;
}

function show(at = Infinity) {
  const { steps } = log ?? live;
  current = Math.max(0, Math.min(at, steps.length - 1));
  byId("composer").hidden = byId("save").hidden = Boolean(log);
  byId("stepper").hidden = !log;
  byId("suggestions").hidden = Boolean(log) || steps.length > 1;
  byId("save").disabled = steps.length < 2;
  Object.assign(byId("position"), { max: steps.length, value: current + 1 });
  const last = steps[current - 1];
  inspect(steps[current], last?.ended ? undefined : last, about.slots.map((slot) => slot.name));
  drawTranscript(steps, current, show);
}

// The live dialogue

function post({ recording, ...request }) {
  const query = { policy: policy.value, explain: true };
  if (recording) return callJson("turn/audio", { ...query, ...request }, recording);
  return callJson("turn", query, JSON.stringify(request));
}

function remember() {
  log = null;
  show();
  byId("announcer").textContent = live.steps.at(-1).text;
  try {
    sessionStorage.setItem("live", JSON.stringify(live));
  } catch {
    sessionStorage.removeItem("live"); // too long to keep: a reload begins a new dialogue
  }
}

async function restart() {
  const session = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  live = { session, steps: [await post({ session, start: true })] };
  remember();
}

async function takeTurn(fields) {
  if (!about || !live) await begin();
  const last = live.steps.at(-1);
  let reply;
  try {
    // With its number, a turn whose reply was lost is safe to send again.
    reply = await post({ session: live.session, turn: last.ended ? 1 : last.turn + 1, ...fields });
  } catch (error) {
    if (error.code !== "turn_conflict") throw error;
    await restart();
    throw new Error("That dialogue had expired or gone on elsewhere, so this is a new one. Please say that again.");
  }
  live.steps.push({ ...reply, said: fields.text });
  remember();
  return reply;
}

async function send(fields) {
  const reply = await inOrder(() => takeTurn(fields));
  if (reply && isPressed(aloud)) await speak(reply);
  return reply;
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
      const reply = await inOrder(() => takeTurn(fields));
      if (reply) await speak(reply);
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
  const blob = await (await call(`dialogues/${live.session}`)).blob();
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
    button.addEventListener("click", () => send(fields));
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
  if (found.skipped) notify(`Skipped ${counted(found.skipped, "fault")}. ${found.faults.join(". ")}`);
}

// Controls

async function begin() {
  about = await callJson("about");
  fallBackOnServer(about.speech);
  const chosen = sessionStorage.getItem("policy");
  policy.replaceChildren(...about.policies.map((name) => new Option(name, name, false, name === chosen)));
  byId("domain").textContent = counted(about.venues, "venue");
  suggest();
  if (live) show();
  else await restart();
  if (matchMedia("(pointer: fine)").matches) text.focus(); // on a phone it would raise the keyboard
}

const on = (id, event, listener) => byId(id).addEventListener(event, listener);

on("composer", "submit", async (event) => {
  event.preventDefault();
  const typed = text.value;
  if (!typed.trim()) return;
  hush();
  text.value = "";
  if (!(await send({ text: typed })) && !text.value) text.value = typed;
});
on("mic", "click", () => (isPressed(mic) ? hush() : converse()));
on("aloud", "click", () => {
  setPressed(aloud, !isPressed(aloud));
  if (isPressed(aloud) && live) speak(live.steps.at(-1));
  else stopSpeaking();
});
on("restart", "click", () => {
  hush();
  inOrder(about ? restart : begin);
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
    if (live) show(current);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return hush();
  if (!live || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const upDown = byId("transcript").contains(event.target) ? { ArrowUp: -1, ArrowDown: 1 } : {};
  const move = { ArrowLeft: -1, ArrowRight: 1, ...upDown }[event.key];
  if (move) {
    event.preventDefault();
    show(current + move);
  }
});

inOrder(begin);
