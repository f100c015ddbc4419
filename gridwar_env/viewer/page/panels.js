// Writes what the viewer is doing, and who plays.

import { HUMAN, settings } from "./controls.js";
import { $ } from "./dom.js";
import { describeReplay, writeStatus } from "./status.js";
import { writeWitnessed } from "./witnessed.js";
import { labelled, moversIn, SIDES, whole } from "./words.js";

const SLOW_MS = 500;
const COMPILING_MS = 2500;

export function writePanels(playback) {
  const { frame, game, running, error } = playback;
  $("error").hidden = !error;
  $("error").textContent = error ? `Error: ${error}` : "";
  for (const id of ["start", "step-back", "step", "fork", "save", "export", "time"]) $(id).disabled = !frame;
  if (!frame) return void ($("state").textContent = error ? "" : "Starting…");

  document.body.dataset.game = game.key;
  writeStatus(game, frame, stateOf(playback), playback.wantedStep ?? frame.step);
  SIDES.forEach((_, player) => writeCredit(playback, player));
  $("start").textContent = running ? "Pause" : playback.hasNewPlayers ? "Restart" : frame.ended ? "Replay" : "Start";
  $("step").disabled = frame.ended || frame.awaits_human;
  $("fork").disabled = !playback.canFork;
  writeSource(playback);
  writeWitnessed(frame);
}

/**
 * Writes who played a side. It is highlighted if the side's dropdown shows another player, who
 * would make only the new moves.
 */
function writeCredit({ frame, game }, player) {
  const [line, name] = [$(`${SIDES[player].toLowerCase()}-credit`), frame.names[player]];
  const chosen = settings.agents()[player] ?? HUMAN;
  const movers = moversIn(name).filter((each) => chosen !== HUMAN || each !== $("helper").value);
  Object.assign(line, { textContent: name && `Played by ${labelled(game, name)}`, title: name });
  line.classList.toggle("other", Boolean(chosen) && movers.some((each) => each !== chosen));
}

function stateOf({ frame, running, thinkingSince, awaitsStart }) {
  const waited = thinkingSince === null ? 0 : performance.now() - thinkingSince;
  if (waited > COMPILING_MS) return ["Thinking or compiling…"];
  if (waited > SLOW_MS) return ["Thinking…"];
  if (frame.awaits_human) return [`Your move, ${SIDES[frame.player]}`, frame.player];
  if (awaitsStart) return ["Press Start"];
  return [!running ? "Paused" : frame.step < frame.length ? "Replaying" : "Playing"];
}

function describeFork({ frame: { parting, over, length }, game, running }) {
  if (!parting && over) return "A fork, with no move unlike the original's.";
  if (!parting && !running && length === game.forkedAt) return "A fork. Choose who plays each side, and play on.";
  if (!parting) return "A fork, with no move unlike the original's so far.";
  const [mover, original] = [parting.mover, parting.original_mover].map((name) => labelled(game, name));
  const start = `A fork, which leaves the original at step ${whole(parting.step)}`;
  if (parting.mover === HUMAN) return `${start}, by your move.`;
  if (parting.mover !== parting.original_mover) return `${start}, where ${mover} moved in place of ${original}.`;
  return `${start}, where ${mover} did not repeat its own move. So a new result need not come from a change of yours.`;
}

function writeSource(playback) {
  const { game, other } = playback;
  $("source").hidden = !other && !game.is_replay;
  $("source-text").textContent = game.isFork ? describeFork(playback) : game.is_replay ? describeReplay(game) : "The original game.";
  $("back").hidden = !other;
  $("back").textContent = game.isFork ? "Back to the original" : "Back to the fork";
}
