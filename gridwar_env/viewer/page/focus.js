// Decides whether a key is for the game, or for the control that has the focus.

import { settings } from "./controls.js";
import { $ } from "./dom.js";

const TEXT_FIELDS = "input:not([type]), [type=number]";
let usesPointer = false;
let clicked = null; // the control that the pointer gave the focus to

export const focusBoard = () => $("board").focus({ preventScroll: true });

/**
 * Whether a key is for the game. A dropdown that was clicked and closed unchanged keeps the focus,
 * but a human player's keys still count as moves.
 */
export function isForGame({ target, key }) {
  if ($("unsaved").open) return false;
  if (target.matches("select")) return target === clicked && settings.hasHuman() && !isOpen(target);
  if (key.startsWith("Arrow") && target.matches("[type=range], [type=radio]")) return false;
  return !target.matches(TEXT_FIELDS) && !(key === " " && target.matches("button, summary, [type=checkbox], [type=radio]"));
}

const isOpen = (list) => CSS.supports("selector(:open)") && list.matches(":open");

/**
 * Returns the focus to the board after a control is used. The time slider keeps it for its arrow keys.
 * Keyboard users keep their place, except where a human player's Space would press the control again.
 */
function afterUse({ target, type }) {
  if (target.closest("dialog") || target.matches(`${TEXT_FIELDS}, #time`)) return;
  const isDone = type === "change" || target.closest("button, summary, [type=checkbox], [type=radio], [type=range]");
  if (usesPointer ? isDone : settings.hasHuman() && target.matches("button, summary, [type=checkbox]")) focusBoard();
}

export function watchFocus() {
  addEventListener("pointerdown", ({ target }) => {
    usesPointer = true;
    clicked = target.closest("label")?.control ?? target.closest("select");
  });
  addEventListener("keydown", ({ key }) => {
    usesPointer = false;
    if (key === "Tab") clicked = null;
  });
  // On keyup, because an open dropdown swallows the keydown of Escape.
  addEventListener("keyup", ({ key, target }) => {
    const leaves = key === "Escape" || (key === "Enter" && target.matches(TEXT_FIELDS));
    if (leaves && settings.hasHuman() && !$("unsaved").open) focusBoard();
  });
  for (const type of ["click", "change"]) document.body.addEventListener(type, afterUse);
}
