// The panel for the current move: what each direction would do, and an agent's action values.

import { settings } from "./controls.js";
import { $ } from "./dom.js";
import { amount, DIRECTIONS, highlight, labelled, marks, moversIn, SIDES } from "./words.js";

const MEANINGS = {
  probability: "its probability for each move.",
  value: "the lead in worth that it expects, or for a value network the gain over holding.",
  score: "its own score for each move.",
  choice: "its move. It has no scores here.",
};
const UNKNOWN = {
  changed: "It has changed since it made this move. A fork shows its view from here on.",
  fails: "",
  strays: "Asked again, it makes other moves. It has changed, or has an unseeded generator, or its explain changes more than its own object.",
  varies: "Asked twice, it gives different numbers. Seed its generators when it is reset.",
  clock: "It searches against the clock, so no two of its searches are alike.",
};

export function makeMoveButtons(handlerFor) {
  $("moves").replaceChildren(...DIRECTIONS.map(({ name, sign }, direction) => {
    const button = document.createElement("button");
    button.id = `move-${name.toLowerCase()}`;
    button.append(...["b", "span", "i"].map((tag) => document.createElement(tag)));
    button.firstChild.textContent = `${sign} ${name}`;
    button.addEventListener("click", handlerFor(direction));
    return button;
  }));
}

function outcome(preview) {
  if (preview.kind === "hold") return `Keep ${amount(preview.stack)}`;
  if (preview.kind === "merge") return `Move, to make ${amount(preview.stack)}`;
  if (preview.kind === "unseen") return `Attack an unseen stack with ${amount(preview.stack)}`;
  const [attackers, defenders] = preview.after.map(amount);
  if (preview.kind === "repulse") return `Fails: ${attackers} return, ${defenders} hold`;
  const parts = [`${preview.wins ? "Wins the game" : "Takes it"} with ${attackers}`];
  if (preview.before[1] > 0) parts.push(preview.after[1] > 0 ? `${defenders} retreat` : "wipes out all");
  if (preview.cuts_off > 0) parts.push(`cuts off ${preview.cuts_off}`);
  return parts.join(", ");
}

function barrier({ rows, cols, active }, direction) {
  const [row, col] = [active[0] + DIRECTIONS[direction].rows, active[1] + DIRECTIONS[direction].cols];
  return row >= 0 && row < rows && col >= 0 && col < cols ? "A mountain" : "Off the board";
}

export function writeDecision(playback, actionValues) {
  const { frame, game } = playback;
  const plays = settings.hasHuman() && frame.step === frame.length && !frame.ended;
  $("decision").hidden = frame.over || !(settings.overlay() || plays);
  $("sending").hidden = !plays;
  $("hint").textContent = hintFor(playback);
  $("human").hidden = !settings.hasHuman() || (game.is_replay && !settings.overlay());
  $("finish").disabled = !frame.awaits_human;
  const [row, col] = frame.active;
  const cell = row * frame.cols + col;
  const stack = frame.cells.visible[cell] ? amount(frame.cells.units[cell]) : "a stack";
  $("decision-title").textContent = `${SIDES[frame.player]} to move ${stack} at (${row}, ${col})`;

  const scored = marks(actionValues);
  const highlighted = highlight(frame, actionValues);
  [...$("moves").children].forEach((button, direction) => {
    const move = frame.moves.find((each) => each.direction === direction);
    const [mark, chosen] = [scored.get(direction), highlighted?.direction === direction];
    const [, text, score] = button.children;
    text.textContent = !move ? barrier(frame, direction) : move.preview ? outcome(move.preview) : direction === frame.played ? "Was played" : "";
    score.textContent = mark?.label ?? (direction === actionValues?.choice ? "its move" : "");
    button.disabled = !move || !frame.awaits_human;
    button.classList.toggle("illegal", !move);
    button.classList.toggle("scored", Boolean(mark));
    button.classList.toggle("chosen", chosen);
    button.style.setProperty("--share", `${100 * (mark?.share ?? 0)}%`);
  });
  $("decision-note").hidden = !settings.overlay();
  $("decision-note").textContent = noteOn(actionValues, playback);
}

function noteOn(view, { frame, game, skipsValues }) {
  if (!view) return skipsValues ? "Pause to see the agent's view, or show every action." : "Asking the agent for its view.";
  if (view.error) return view.error;
  const isShared = moversIn(view.mover).length > 1 && !game.agents.includes(view.mover);
  if (!view.agent && isShared) return "Several players moved for this side, so it is not known who made this move. Choose an agent above for its view.";
  if (!view.agent) return `${labelled(game, view.mover)} is not on offer here, so its view is not known. Name it after --agents in gridwar replay.`;
  const name = labelled(game, view.agent);
  if (view.unknown) return `The view of ${name} is not known. ${UNKNOWN[view.unknown] || view.cause}`;
  if (view.progress !== null) return `${name} is deciding its earlier moves again, to show its view: ${Math.floor(100 * view.progress)}%`;
  const isNew = frame.step === frame.length && !game.is_replay;
  const helps = isNew && !settings.agents()[frame.player];
  const role = helps ? ", the helper" : view.agent === view.mover ? "" : `, which ${isShared ? "may not have made" : "did not make"} this move`;
  const doubt = view.is_unconfirmed && !role ? " This is its view today: the replay does not say which version of it played." : "";
  return `${name}${role}: ${MEANINGS[view.kind] ?? "give it a method explain(game) to show its view."}${doubt}`;
}

function hintFor({ frame, awaitsStart }) {
  if (frame.awaits_human) return "Click a neighbour, or press an arrow key. Space holds, and 1 to 4 send that many quarters.";
  const mover = settings.agents()[frame.player] ? SIDES[frame.player] : "The helper";
  return awaitsStart ? `${mover} moves next. Press Start to play on to your turn.` : "Wait for your turn.";
}
