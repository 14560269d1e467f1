// The live dialogue. The server holds its turns; the tab keeps its id and the messages that await a reply.

import { callJson, persist } from "./api.js";

const MOST_CONFLICTS = 5;

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const isSame = (one, other) => ["turn", "text", "said"].every((key) => (one?.[key] ?? null) === other[key]);
const numberAfter = (last) => (!last || last.ended ? 1 : last.turn + 1);

export class Dialogue {
  /** Replies of the turn protocol, each with what the user typed as `said`. */
  turns = [];
  /** The turns that the server has let go of since this page showed them. */
  expired = [];
  /** Why the server has not answered yet, while we try again. */
  fault = null;
  #queue = Promise.resolve();
  #closed = false;
  #listener;

  /**
   * The first argument is what `saved` gave before a reload. The listener has `changed()`, and
   * `failed(error, messages)` for messages that will not be sent.
   */
  constructor({ session = newId(), waiting = [], underWay = false }, listener) {
    Object.assign(this, { session, waiting, underWay });
    this.#listener = listener;
  }

  get saved() {
    return { session: this.session, underWay: this.underWay, waiting: this.waiting.filter((each) => !each.recording) };
  }

  /** The waiting messages, less one that is among the turns already because only its reply was lost. */
  get unanswered() {
    return this.waiting.filter(({ at, fields }) => !this.turns[at] || this.turns[at].said !== (fields.text ?? null));
  }

  /** Fetches the turns that this page has missed, and sends what was waiting before a reload. */
  resume() {
    this.refresh();
    for (const message of this.waiting) this.#inOrder(() => this.#deliver(message));
  }

  refresh() {
    this.#inOrder(() => this.#catchUp());
  }

  /** Takes the fields of a request, or `{recording}`. Resolves to the reply, or to undefined if there will be none. */
  send({ recording, ...fields }, policy) {
    const message = { fields, recording, policy, sent: 0 };
    this.waiting.push(message);
    this.#listener.changed();
    return this.#inOrder(() => this.#deliver(message));
  }

  /** Stops for good, and gives the messages that were never answered. */
  close() {
    this.#closed = true;
    this.#listener = { changed() {}, failed() {} };
    return this.unanswered;
  }

  #inOrder(job) {
    const noted = (fault) => {
      if (fault === this.fault) return;
      this.fault = fault;
      this.#listener.changed();
    };
    this.#queue = this.#queue
      .then(() => persist(() => (this.#closed ? undefined : job()), noted))
      .catch((error) => {
        // Later messages may rest on the one that failed, so they go back too.
        this.#listener.failed(error, this.waiting.splice(0));
        this.#listener.changed();
      })
      .finally(() => noted(null));
    return this.#queue;
  }

  async #deliver(message) {
    let conflicts = 0;
    while (!this.#closed && this.waiting.includes(message)) {
      if (!message.turn) {
        await this.#catchUp(); // another tab may have gone on
        this.#number(message, this.turns.length, this.turns.at(-1));
        continue;
      }
      try {
        return await this.#post(message);
      } catch (error) {
        if (error.code !== "turn_conflict" || ++conflicts > MOST_CONFLICTS) throw error;
        message.turn = message.at = undefined;
        await this.#catchUp(true);
      }
    }
  }

  /** With its number, a message is taken once, however often it is sent and from however many tabs. */
  #number(message, at, last) {
    Object.assign(message, { at, turn: numberAfter(last) });
  }

  async #post(message) {
    const { fields, recording, policy, turn, at } = message;
    const [query, request] = [{ explain: true, ...(policy && { policy }) }, { session: this.session, turn }];
    message.sent++;
    this.#listener.changed(); // saves the number before the request leaves
    const where = fields.position && { latitude: fields.position[0], longitude: fields.position[1] };
    const reply = await (recording
      ? callJson("turn/audio", { ...query, ...request, ...where }, recording)
      : callJson("turn", query, JSON.stringify({ ...request, ...fields })));
    // The reply to a repeat may lack the policy's reasons, and later turns may have followed it.
    if (message.sent > 1 || at !== this.turns.length) await this.#catchUp();
    else this.turns.push({ ...reply, said: fields.text ?? null });
    this.underWay = !this.turns.at(-1)?.ended;
    this.waiting.shift();
    if (this.waiting.length) this.#number(this.waiting[0], at + 1, reply);
    this.#listener.changed();
    return reply;
  }

  /** `whole` fetches the turns even if the server has as many as we do. */
  async #catchUp(whole = false) {
    const found = await callJson("steps", { session: this.session, ...(!whole && { known: this.turns.length }) });
    const [before, wasUnderWay] = [this.turns, this.underWay];
    if (!found.turns && (before.length || !wasUnderWay)) return;
    this.turns = (found.turns ?? []).map((step, at) => (isSame(before[at], step) ? before[at] : step));
    this.underWay = this.turns.length > 0 && !this.turns.at(-1).ended;
    if (!this.turns.length) this.expired.push(...before.map((step) => ({ ...step, expired: step === before.at(-1) })));
    this.#listener.changed();
    if (wasUnderWay && !this.turns.length) {
      throw new Error("That dialogue has expired or been deleted, so your next message begins a new one.");
    }
  }
}
