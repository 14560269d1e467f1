// Where the user is. The browser is asked only once they press the button, and until they press it again.

import { isPressed, setPressed } from "./dom.js";

const rounded = (degrees) => Number(degrees.toFixed(4)); // about ten metres

let watch = null;
let position = null;

/** What to add to a request. */
export const positionField = () => (position ? { position } : {});

export function sharePosition(button, notify) {
  const stop = () => {
    navigator.geolocation.clearWatch(watch);
    watch = position = null;
    setPressed(button, false);
  };
  if (watch !== null) return stop();
  watch = navigator.geolocation.watchPosition(
    ({ coords }) => {
      position = [rounded(coords.latitude), rounded(coords.longitude)];
      setPressed(button, true);
    },
    (error) => {
      if (isPressed(button) && error.code !== error.PERMISSION_DENIED) return; // the last one will do
      stop();
      notify(`Your position cannot be had. ${error.message}`);
    },
  );
}
