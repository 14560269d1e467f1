// Listening and speaking through the browser's Web Speech API, or else through the server.

import { call } from "./api.js";
import { play, record, stopPlaying, stopRecording } from "./sound.js";

const ALTERNATIVES = 5;
const LANGUAGE = navigator.language.startsWith("en") ? navigator.language : "en-GB";
const CAUSES = {
  "not-allowed": "The microphone is blocked. Allow it in the browser’s settings for this site.",
  "service-not-allowed": "This browser does not allow speech recognition here. You can still type.",
  "audio-capture": "No microphone was found.",
  "language-not-supported": "This browser cannot recognise English. You can still type.",
  network: "The browser cannot reach its speech recognition service. You can still type.",
};
const NO_SERVICE = ["network", "service-not-allowed", "language-not-supported"];
const NO_VOICE = ["synthesis-unavailable", "synthesis-failed", "language-unavailable", "voice-unavailable", "network"];
const STOPPED = ["canceled", "interrupted"];

let recognition = null;
let serverSpeaks = false;
let browserFailed = false;
let speaking = 0; // counts the replies that were stopped

/** Says whether the server takes and gives audio. It is used for what the browser cannot do itself. */
export function fallBackOnServer(available) {
  serverSpeaks = available;
  window.speechSynthesis?.getVoices(); // some browsers load them only once asked
}

/** A final result as the fields of a turn request. The server knows what a browser's confidences mean. */
const request = (result) => ({ asr: [...result].map(({ transcript, confidence }) => ({ transcript, confidence })) });

/** One utterance as the fields of a turn request or as `{recording}`; null if nothing was said. */
export async function listen(onPartial) {
  const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
  if (!window.isSecureContext) throw new Error("Browsers allow the microphone only on localhost or over HTTPS.");
  try {
    if (Recognition && !browserFailed) return await recognise(Recognition, onPartial);
  } catch (error) {
    if (!serverSpeaks || !NO_SERVICE.includes(error.cause)) throw error;
    browserFailed = true; // as in Chromium and Brave, which have the interface but no service behind it
  }
  if (!serverSpeaks) throw new Error("This browser has no speech recognition, and the server lacks the speech extra.");
  const recording = await record().catch(({ name, message }) => {
    throw new Error(CAUSES[{ NotAllowedError: "not-allowed", NotFoundError: "audio-capture" }[name]] ?? message);
  });
  return recording && { recording };
}

function recognise(Recognition, onPartial) {
  recognition = Object.assign(new Recognition(), { lang: LANGUAGE, maxAlternatives: ALTERNATIVES, interimResults: true });
  return new Promise((resolve, reject) => {
    recognition.onresult = ({ results }) => {
      const result = results[results.length - 1];
      if (result.isFinal) resolve(request(result));
      else onPartial([...results].map((each) => each[0].transcript).join(""));
    };
    recognition.onnomatch = () => resolve({ asr: [] });
    recognition.onerror = ({ error }) => {
      if (error === "no-speech" || error === "aborted") return;
      reject(new Error(CAUSES[error] ?? `Listening failed: ${error}.`, { cause: error }));
    };
    recognition.onend = () => resolve(null);
    recognition.start();
  });
}

/** Resolves when the reply has been said or stopped, and fails with the cause if it cannot be said. */
export async function speak(reply) {
  const words = reply.speech ?? reply.text; // a turn that was taken elsewhere has only its text
  stopSpeaking();
  if (!words) return; // the reply to a murmur or an echo
  if (serverSpeaks && !window.speechSynthesis?.getVoices().length) return speakOnServer(words);
  if (!window.speechSynthesis) throw new Error("This browser has no voice, and the server lacks the speech extra.");
  const error = await new Promise((done) => {
    const events = { onend: () => done(null), onerror: (event) => done(event.error) };
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { lang: LANGUAGE, ...events }));
  });
  if (serverSpeaks && NO_VOICE.includes(error)) return speakOnServer(words);
  if (error && !STOPPED.includes(error)) throw new Error(`The browser says: ${error}.`);
}

/** The first sentence is played as soon as it is made, and the rest is made meanwhile. */
async function speakOnServer(words) {
  const [mine, [first, ...rest]] = [speaking, words.split(/(?<=[.?!]) (?=[A-Z])/)];
  const fetched = (text) => call("speak", {}, new Blob([text]));
  const opening = fetched(first);
  const others = rest.length ? opening.then(() => fetched(rest.join(" "))) : null;
  others?.catch(() => {}); // its failure is told only if its turn comes
  await play(opening);
  if (others && mine === speaking) await play(others);
}

export function stopSpeaking() {
  speaking++;
  window.speechSynthesis?.cancel();
  stopPlaying();
}

export function stopListening() {
  recognition?.abort();
  stopRecording();
}
