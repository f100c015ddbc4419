// Tells a human under fog what happened since their last move.

import { $ } from "./dom.js";
import { amount, counted } from "./words.js";

const at = (cell) => `(${cell.join(",\u00a0")})`;

function told({ cell, player, skipped, target, captured, before, after }, human) {
  if (skipped) return `Their cell ${at(cell)} was empty.`;
  const [had, left] = [amount(before), amount(after)];
  if (player === human) return `Your ${had} at ${at(cell)} ${captured ? "took" : "failed at"} ${at(target)}, with ${left} left.`;
  if (!captured) return `Your ${had} held ${at(target)} against ${at(cell)}, with ${left} left.`;
  const fate = before === 0 ? ", which was empty" : after > 0 ? `: ${left} of your ${had} retreated` : `, and wiped out your ${had}`;
  return `Their stack at ${at(cell)} took ${at(target)}${fate}.`;
}

let shown = null;

export function writeWitnessed({ witnessed, player, cells }) {
  $("beliefs-row").hidden = !cells.belief;
  $("witnessed").hidden = !witnessed;
  if (!witnessed || witnessed === shown) return;
  const { events, earlier, moved, moves } = (shown = witnessed);
  $("events").start = earlier + 1;
  $("events").replaceChildren(...events.map((event) => Object.assign(document.createElement("li"), { textContent: told(event, player) })));
  $("events").scrollTop = $("events").scrollHeight;
  const where = `${moves > moved.length ? "lastly " : ""}at ${moved.map(at).join(", ")}`;
  $("unseen-moves").textContent = moves ? `They had ${counted(moves, "turn")} without a fight, ${where}.` : events.length ? "" : "Nothing.";
}
