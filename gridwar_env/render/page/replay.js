// Plays a saved page's game.

import { $, isPlainKey, on } from "./dom.js";
import { writeRules } from "./rules.js";
import { pace, Scene } from "./scene.js";
import { describeReplay, writeStatus } from "./status.js";
import { Tape } from "./tape.js";
import { labelled, SIDES } from "./words.js";

const LONG_GAME = 10_000; // moves, which would take too long one by one
const FLAT_OUT = { frames: 120, seconds: 10 }; // at least so many frames a second, and at most so long

const { game, style, tape: recorded } = JSON.parse($("data").textContent);
const tape = await Tape.of(recorded);
const scene = new Scene(style, redraw);
let frame = null;
let playing = null; // the request for the next animation frame

function redraw() {
  writeStatus(game, frame, [playing ? "Playing" : "Paused"]);
  $("start").textContent = playing ? "Pause" : frame.ended && tape.length ? "Replay" : "Play";
  $("start").disabled = !tape.length;
  $("step").disabled = frame.ended;
  scene.draw(game, frame, { turns: pace.everyAction() });
}

function show(step) {
  const side = $("sight").value === "all" ? null : Number($("sight").value);
  frame = { ...tape.frame(step, side), names: game.names };
  if (frame.ended) stop();
  redraw();
}

function stop() {
  cancelAnimationFrame(playing);
  playing = null;
}

/** The step that lies `count` actions or rounds on. */
function stepAfter(count) {
  if (pace.everyAction()) return Math.min(Math.max(frame.step + count, 0), tape.length);
  let { step } = frame;
  for (let left = Math.abs(count); left > 0; left--) step = tape.nextRound(step, count);
  return step;
}

function goTo(step) {
  stop();
  show(step);
}

function toggle() {
  if (playing) return goTo(frame.step);
  let [before, owed] = [null, 1];
  const tick = (now) => {
    const frames = pace.everyAction() ? tape.length : tape.history.at(-1).round;
    const rate = Math.min(pace.framesPerSecond(), Math.max(FLAT_OUT.frames, frames / FLAT_OUT.seconds));
    owed += rate * Math.min((now - (before ?? now)) / 1000, 0.1); // a hidden tab does not jump ahead
    before = now;
    playing = requestAnimationFrame(tick);
    if (owed >= 1) show(stepAfter(Math.floor(owed)));
    owed %= 1;
  };
  playing = requestAnimationFrame(tick);
  show(frame.ended ? 0 : frame.step);
}

function pressed(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  const isFree = !target.matches("select, [type=range], [type=radio]") && !event.shiftKey;
  if (!isPlainKey(event)) return;
  if (key === "p" || (key === " " && !target.matches("button, select, summary, [type=checkbox], [type=radio]"))) toggle();
  else if (key === "n" || (key === "arrowright" && isFree)) goTo(stepAfter(1));
  else if (key === "b" || (key === "arrowleft" && isFree)) goTo(stepAfter(-1));
  else return;
  event.preventDefault();
}

const labels = game.names.map((name, player) => labelled(game, name) || SIDES[player]);
document.title = `GridWar: ${labels.join(" against ")}`;
SIDES.forEach((side, player) => Object.assign($(`${side.toLowerCase()}-name`), { textContent: labels[player], title: game.names[player] }));
$("source-text").textContent = describeReplay(game);
$("every-action").checked = tape.length < LONG_GAME;
if (!pace.everyAction()) $("speed").value = 2;
writeRules(game);
show(0);

on("start", "click", toggle);
on("step", "click", () => goTo(stepAfter(1)));
on("step-back", "click", () => goTo(stepAfter(-1)));
on("time", "input", () => goTo(Number($("time").value)));
on("sight", "input", () => show(frame.step));
addEventListener("keydown", pressed);
// After a click, Space should play, and not press that control again. A key's click has no detail.
addEventListener("click", ({ detail, target }) => {
  const isPressed = target.closest("button, summary, label") && !target.closest("#sight-row");
  if (detail && isPressed) setTimeout(() => $("board").focus({ preventScroll: true }));
});
