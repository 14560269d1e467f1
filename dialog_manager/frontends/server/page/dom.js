// Text reaches the page through text nodes only, so nothing that a caller or a table says becomes markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** An act, which may break across lines after its punctuation. */
export const breakable = (act) => act.split(/(?<=[,|(])/).flatMap((part) => [part, element("wbr")]);

export function percent(p) {
  if (p > 0 && p < 0.005) return "<1%";
  return p < 0.9995 && p >= 0.995 ? ">99%" : `${Math.round(100 * p)}%`;
}

export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
export const setPressed = (button, pressed) => button.setAttribute("aria-pressed", pressed);
