// The inside of a turn: the N-best lists, the belief and the policy's probabilities.

import { breakable, byId, counted, element, percent } from "./dom.js";

const MOST_ROWS = 6;
const FAINT = 0.005;
const METHODS = { byconstraints: "by constraints", byname: "by name", byalternatives: "by alternatives" };

/** Make `parent` hold one child for each key, keeping those it has, so that their bars can slide. */
function reconcile(parent, keys, make) {
  const old = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  for (const [key, child] of old) if (!keys.includes(key)) child.remove();
  return keys.map((key, at) => {
    const child = old.get(key) ?? make();
    child.dataset.key = key;
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
    return child;
  });
}

function makeRow() {
  const track = element("span", "track", element("span", "fill"), element("span", "tick"));
  return element("li", "", element("span", "label"), track, element("span", "value"));
}

/** Each group is {title, rows}, and each row {label, p, before, kind}. */
function drawGroups(parent, groups, ifNone) {
  groups = groups.filter((group) => group.rows.length);
  parent.dataset.empty = ifNone;
  const makeGroup = () => element("div", "group", element("h4"), element("ul"));
  reconcile(parent, groups.map((group) => group.key ?? group.title), makeGroup).forEach((node, at) => {
    const { title, rows } = groups[at];
    node.firstChild.replaceChildren(...title.split(/(?<=\.)/).flatMap((part) => [part, element("wbr")]));
    reconcile(node.lastChild, rows.map((row) => `${row.kind === "rest"} ${row.label}`), makeRow).forEach((item, at) => {
      const { label, p, before, kind } = rows[at];
      item.className = kind ?? "";
      item.firstChild.replaceChildren(...breakable(label));
      item.lastChild.textContent = percent(p);
      item.classList.toggle("moved", before >= FAINT && Math.abs(before - p) > 0.02);
      item.style.setProperty("--p", p);
      item.style.setProperty("--before", before ?? 0);
    });
  });
}

const total = (rows) => rows.reduce((sum, row) => sum + row.p, 0);

/** The likeliest entries, a row for the others, and one for the probability that all leave, if it has a name. */
function rowsOf(entries, { rest, kind, before = {}, names = {}, least = FAINT, most = MOST_ROWS } = {}) {
  const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
  const rows = entries
    .filter(([, p]) => p >= least)
    .sort((a, b) => b[1] - a[1])
    .map(([key, p]) => ({ label: own(names, key) ?? (key || "(silence)"), p, kind, before: own(before, key) }));
  const left = 1 - total(rows);
  const others = rows.splice(most);
  if (others.length) rows.push({ label: `${others.length} more`, p: total(others), kind: "rest" });
  return rest && left >= FAINT ? [...rows, { label: rest, p: left, kind: "rest" }] : rows;
}

function drawHeard({ turn, heard, explanation: { asr } }) {
  const rest = "something else";
  const groups = [
    { title: "words", rows: asr ? rowsOf(asr.map((each) => [each.text, each.score]), { rest }) : [] },
    { title: "acts", rows: turn ? rowsOf(heard.map((each) => [each.act, each.score]), { rest, kind: "code" }) : [] },
  ];
  drawGroups(byId("heard"), groups, "Nothing yet.");
}

function drawBelief(belief, last, slots) {
  const [goal, lastGoal] = [belief, last].map((each) => new Map(Object.entries(each?.goal ?? {})));
  const withInputs = [...new Set([...slots, ...goal.keys()])];
  const mentioned = withInputs.filter((slot) => Object.values(goal.get(slot) ?? {}).some((p) => p >= FAINT));
  const groups = mentioned.map((slot) => ({
    key: `goal ${slot}`,
    title: slot,
    rows: rowsOf(Object.entries(goal.get(slot)), {
      rest: "none of these",
      before: lastGoal.get(slot),
      names: { dontcare: "any" },
    }),
  }));
  const methods = Object.entries(belief.method).filter(([method]) => method !== "none");
  const excluded = Object.entries(belief.excluded ?? {}).flatMap(([slot, values]) => values.map((each) => `${slot}: ${each}`));
  const requested = Object.entries(belief.requested);
  groups.push(
    { title: "rules out", rows: rowsOf(excluded.map((value) => [value, 1]), { most: Infinity }) },
    { title: "asks for", rows: rowsOf(requested, { before: last?.requested, least: 0.05, most: Infinity }) },
    { title: "searches", rows: rowsOf(methods, { before: last?.method, names: METHODS, least: 0.05 }) },
  );
  drawGroups(byId("belief"), groups, "Every value is as likely as it was at the start.");
  const others = slots.filter((slot) => !mentioned.includes(slot));
  byId("unmentioned").textContent = others.length ? `No value stands out for ${others.join(", ")}.` : "";
}

function drawDecision({ act, logged, explanation: { action, actions } }) {
  const rows = rowsOf(Object.entries(actions)).filter((row) => row.kind !== "rest");
  const others = Object.keys(actions).length - rows.length;
  if (others) {
    const p = Math.max(0, 1 - total(rows));
    rows.push({ label: counted(others, "other action"), p: p < 1e-9 ? 0 : p, kind: "rest" });
  }
  for (const row of rows) if (row.label === action) row.kind = "chosen";
  drawGroups(byId("actions"), [{ title: "actions", rows }], "The policy was not asked on this turn.");
  byId("act-label").textContent = logged && logged !== act ? "Unlike the log, it would say" : "System act";
  byId("act").replaceChildren(...breakable(act));
}

/** `last` is the step before, if it is of the same dialogue. */
export function inspect(step, last, slots) {
  byId("turn").textContent = step.turn ? `Inside turn ${step.turn}` : "Before the first turn";
  byId("parts").textContent = step.turn ? `Policy: ${step.explanation.policy} · Tracker: ${step.explanation.tracker}` : "";
  drawHeard(step);
  drawBelief(step.belief, last?.belief, slots);
  drawDecision(step);
}
