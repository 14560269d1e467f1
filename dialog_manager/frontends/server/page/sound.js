// Recording and playing, for a browser that leaves recognition or synthesis to the server.

const [PATIENCE, PAUSE, LONGEST] = [8, 0.8, 28]; // seconds
const [FRAME_BLOCKS, LEAD_FRAMES, ONSET_FRAMES] = [12, 20, 4];

let context = null;
export let stopRecording = () => {};
export let stopPlaying = () => {};

function wav(samples, rate) {
  const header = new DataView(new TextEncoder().encode("RIFF....WAVEfmt ....................data....").buffer);
  const size = 2 * samples.length;
  const fields = { 4: 36 + size, 16: 16, 20: 0x10001, 24: rate, 28: 2 * rate, 32: 0x100002, 40: size }; // 16-bit mono PCM
  for (const [at, value] of Object.entries(fields)) header.setUint32(at, value, true);
  return new Blob([header, Int16Array.from(samples, (each) => 32767 * Math.max(-1, Math.min(1, each)))]);
}

/** Calls `done` with the samples from a little before speech begins until a pause, or with null if it never does. */
function endpointer(rate, done) {
  const [blocks, powers, loud] = [[], [], []];
  let began = null;
  return (block) => {
    if (blocks.push(block) % FRAME_BLOCKS) return;
    const frame = blocks.slice(-FRAME_BLOCKS).flatMap((each) => [...each]);
    const power = frame.reduce((sum, each) => sum + each * each, 0) / frame.length;
    if (power > 0) powers.push(power);
    const room = [...powers].sort((a, b) => a - b)[Math.floor(powers.length / 10)] ?? 0;
    loud.push(power > Math.max(3 * room, 1e-6));
    const since = (at) => ((loud.length - at) * frame.length) / rate;
    if (loud.slice(-2 * ONSET_FRAMES).filter(Boolean).length >= ONSET_FRAMES) began ??= Math.max(0, loud.length - LEAD_FRAMES);
    if (began === null) {
      if (since(0) > PATIENCE) done(null);
    } else if (since(loud.lastIndexOf(true)) > PAUSE || since(began) > LONGEST) {
      done(blocks.slice(began * FRAME_BLOCKS).flatMap((each) => [...each]));
    }
  };
}

/** One utterance as a WAV file, or null if nothing was said or it was stopped. */
export async function record() {
  const stopped = new Promise((done) => (stopRecording = () => done(null)));
  context ??= new AudioContext();
  await context.audioWorklet.addModule(new URL("tap.js", import.meta.url));
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { noiseSuppression: false, autoGainControl: false } });
  const source = context.createMediaStreamSource(stream);
  const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  const heard = new Promise((done) => {
    const take = endpointer(context.sampleRate, done);
    tap.port.onmessage = ({ data }) => take(data);
  });
  source.connect(tap);
  const samples = await Promise.race([stopped, heard]);
  tap.port.close();
  source.disconnect();
  for (const track of stream.getTracks()) track.stop();
  return samples && wav(samples, context.sampleRate);
}

/** Plays a file that is on its way. Resolves when it has ended or been stopped. */
export async function play(coming) {
  const stopped = new Promise((done) => (stopPlaying = () => done(null)));
  context ??= new AudioContext();
  const decoded = coming.then((file) => context.decodeAudioData(file));
  const buffer = await Promise.race([stopped, decoded]);
  if (!buffer) return;
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
  await Promise.race([stopped, new Promise((done) => (source.onended = done))]);
  source.stop();
}
