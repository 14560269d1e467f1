// Listening and speaking through the browser's Web Speech API.

const ALTERNATIVES = 5;
const LANGUAGE = navigator.language.startsWith("en") ? navigator.language : "en-GB";
const CAUSES = {
  "not-allowed": "The microphone is blocked. Allow it in the browser’s settings for this site.",
  "service-not-allowed": "This browser does not allow speech recognition here. You can still type.",
  "audio-capture": "No microphone was found.",
  network: "The browser cannot reach its speech recognition service. You can still type.",
};

let recognition = null;

/** The fields of a turn request for a final result. Browsers give 0 where they have no confidence. */
function request(result) {
  const scored = [...result].every((each) => each.confidence > 0);
  return { asr: [...result].map((each) => ({ text: each.transcript.trim(), score: scored ? each.confidence : null })) };
}

/** One utterance as the fields of a turn request, or null if nothing was said. */
export function listen(onPartial) {
  const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
  if (!Recognition) throw new Error("This browser has no speech recognition; Chrome, Edge and Safari do.");
  if (!window.isSecureContext) throw new Error("Browsers allow the microphone only on localhost or over HTTPS.");
  recognition = Object.assign(new Recognition(), { lang: LANGUAGE, maxAlternatives: ALTERNATIVES, interimResults: true });
  return new Promise((resolve, reject) => {
    recognition.onresult = ({ results }) => {
      const result = results[results.length - 1];
      if (result.isFinal) resolve(request(result));
      else onPartial([...results].map((each) => each[0].transcript).join(""));
    };
    recognition.onnomatch = () => resolve({ asr: [] });
    recognition.onerror = ({ error }) => {
      if (error !== "no-speech" && error !== "aborted") reject(new Error(CAUSES[error] ?? `Listening failed: ${error}.`));
    };
    recognition.onend = () => resolve(null);
    recognition.start();
  });
}

/** Resolves when the reply has been said, or cannot be. */
export function speak(reply) {
  if (!window.speechSynthesis) return Promise.resolve();
  speechSynthesis.cancel();
  return new Promise((done) => {
    const utterance = new SpeechSynthesisUtterance(reply.speech ?? reply.text);
    speechSynthesis.speak(Object.assign(utterance, { lang: LANGUAGE, onend: done, onerror: done }));
  });
}

export const stopSpeaking = () => window.speechSynthesis?.cancel();
export const stopListening = () => recognition?.abort();
