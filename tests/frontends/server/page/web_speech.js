// A headless browser has no recogniser and no voices. These stand in for them as the Web Speech specification
// describes them: the events and their order, lists that are no arrays, a queue of utterances, and the errors.
//
// utterances  what the user does at each start(): [[text, confidence], ...], an error's name, "nomatch",
//             or {interim} for words that never become final. With none left, the service goes on listening.
// spoken      the texts that the voice has begun
// voice       {error} fails each utterance, and {holds: true} keeps it speaking

Object.assign(window, { utterances: [], spoken: [], voice: {}, listening: 0 });

(() => {
  const later = () => new Promise((done) => setTimeout(done));
  const listOf = (items, more) => ({
    ...items,
    ...more,
    length: items.length,
    item: (at) => items[at] ?? null,
    [Symbol.iterator]: Array.prototype[Symbol.iterator],
  });

  function fire(target, type, fields) {
    const event = Object.assign(new Event(type), fields);
    target.dispatchEvent(event);
    target[`on${type}`]?.(event);
  }

  window.SpeechRecognition = class extends EventTarget {
    lang = "";
    continuous = false;
    interimResults = false;
    maxAlternatives = 1;
    #running = false;

    start() {
      if (this.#running) throw new DOMException("Recognition has already started.", "InvalidStateError");
      this.#running = true;
      window.listening++;
      this.#run(utterances.shift());
    }

    abort() {
      later().then(() => this.#end("aborted"));
    }

    async #run(next) {
      await later();
      if (["not-allowed", "service-not-allowed", "language-not-supported", "audio-capture"].includes(next)) return this.#end(next);
      for (const type of ["start", "audiostart"]) fire(this, type);
      if (next === undefined) return;
      if (typeof next === "string" && next !== "nomatch") return this.#end(next);
      for (const type of ["soundstart", "speechstart"]) fire(this, type);
      if (next !== "nomatch" && this.interimResults) this.#result([[next.interim ?? next[0][0].split(" ")[0], 0]], false);
      await later();
      if (next.interim || !this.#running) return;
      for (const type of ["speechend", "soundend", "audioend"]) fire(this, type);
      if (next === "nomatch") fire(this, "nomatch", { resultIndex: 0, results: listOf([]) });
      else this.#result(next, true);
      this.#end();
    }

    #result(pairs, isFinal) {
      const alternatives = pairs.slice(0, this.maxAlternatives).map(([transcript, confidence]) =>
        Object.create({ transcript, confidence }), // attributes live on the prototype, so JSON would lose them
      );
      fire(this, "result", { resultIndex: 0, results: listOf([listOf(alternatives, { isFinal })]) });
    }

    #end(error) {
      if (!this.#running) return;
      this.#running = false;
      window.listening--;
      if (error) fire(this, "error", { error, message: "" });
      fire(this, "end");
    }
  };

  const queue = [];
  async function sayFirst() {
    const [utterance] = queue;
    await later();
    if (queue[0] !== utterance) return;
    if (!voice.error) {
      spoken.push(utterance.text);
      utterance.dispatchEvent(new SpeechSynthesisEvent("start", { utterance }));
      if (voice.holds) return;
    }
    finish(queue.shift(), voice.error);
    if (queue.length) sayFirst();
  }
  const finish = (utterance, error) =>
    utterance.dispatchEvent(error ? new SpeechSynthesisErrorEvent("error", { utterance, error }) : new SpeechSynthesisEvent("end", { utterance }));

  Object.assign(speechSynthesis, {
    getVoices: () => [{ name: "Stand-in", lang: "en-GB", default: true, localService: true }],
    speak: (utterance) => void (queue.push(utterance) === 1 && sayFirst()),
    cancel: () => queue.splice(0).forEach((utterance, at) => later().then(() => finish(utterance, at ? "canceled" : "interrupted"))),
  });
})();
