export const $ = (id) => document.getElementById(id);
export const on = (id, event, handler) => $(id).addEventListener(event, handler);

/** A new element. Its children may be strings, which stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Whether a key is free for the page: it is no browser's shortcut, and types into no field. */
export function isPlainKey({ target, ctrlKey, metaKey, altKey }) {
  return !(ctrlKey || metaKey || altKey || target.closest("dialog, input:not([type]), [type=number]"));
}
