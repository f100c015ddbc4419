// Joins the controls to the playback, and the playback to what is drawn.

import * as api from "./api.js";
import { Board, ROOM_FOR_NUMBERS } from "./board.js";
import { drawChart } from "./chart.js";
import { $, adoptReplay, fillControls, fitSizeToMap, labelControls, leaveReplay, settings } from "./controls.js";
import { makeMoveButtons, writeCell, writeDecision, writeStatus } from "./panels.js";
import { Playback } from "./playback.js";
import { DIRECTIONS, HOLD, whole } from "./words.js";

const MOVE_KEYS = { " ": HOLD, h: HOLD, arrowup: 1, arrowright: 2, arrowdown: 3, arrowleft: 4, w: 1, d: 2, s: 3, a: 4 };
const TEXT_FIELDS = "input:not([type]), [type=number]";
const KEEP_OPEN_MS = 60_000;

const setup = await api.setup();
const board = new Board($("board"), setup.style);
const playback = new Playback(settings, redraw);
const on = (id, event, handler) => $(id).addEventListener(event, handler);
let pointer = null;
let drawn = [];
let usesPointer = false;

function redraw() {
  const { frame, running } = playback;
  labelControls();
  writeStatus(playback);
  if (!frame) return;
  const actionValues = settings.overlay() ? playback.actionValues : null;
  const turns = settings.everyAction() || frame.awaits_human || (settings.overlay() && !running);
  const view = { numbers: $("numbers").checked, dots: $("dots").checked, turns, actionValues };
  const measure = document.querySelector("#measure :checked").value;
  const wanted = [frame, frame.length, measure, ...Object.values(view)];
  if (wanted.some((part, place) => part !== drawn[place])) {
    board.draw(frame, view);
    drawChart($("chart"), frame, measure, setup.style.colours);
    drawn = wanted;
  }
  writeDecision(playback, actionValues);
  writeCell(frame, pointer, board.room >= ROOM_FOR_NUMBERS);
  $("board").style.cursor = moveTo(pointer) ? "pointer" : "";
}

/** The human's move that a click on this cell would make. */
function moveTo(cell) {
  const { awaits_human, active, moves } = playback.frame;
  return cell && awaits_human && moves.find(({ direction }) => {
    const { rows, cols } = DIRECTIONS[direction];
    return cell[0] === active[0] + rows && cell[1] === active[1] + cols;
  });
}

const newGame = () => playback.open(() => api.newGame(settings.game()), { adopt: leaveReplay });
const toggle = () => (playback.running ? playback.pause() : playback.start());

const openReplay = (opening) => playback.open(opening, { adopt: (game) => adoptReplay(game, setup) });

/** A replay and a fork go back to their own start, which no setting may describe. */
function reset() {
  if (playback.game?.is_replay) return playback.seek(0);
  return playback.game?.isFork ? playback.fork(0, leaveReplay) : newGame();
}

function openFile(file) {
  return openReplay(async () => {
    if (file.size <= setup.max_replay_bytes) return api.openReplay(file);
    throw new Error(`the replay is larger than the limit of ${whole(setup.max_replay_bytes)} bytes`);
  });
}

async function save() {
  const { game } = playback;
  try {
    const href = URL.createObjectURL(await api.replayOf(game));
    Object.assign(document.createElement("a"), { href, download: `gridwar-${game.seed}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_OPEN_MS);
  } catch (error) {
    playback.error = error.message;
    redraw();
  }
}

/** After the pointer has used a control, keys go to the game again. Keyboard users keep their place. */
function giveKeysToBoard({ target, type }) {
  const isDone = target.closest("button, summary, [type=checkbox], [type=radio], [type=range]");
  if (usesPointer && (isDone || type === "change") && !target.matches(TEXT_FIELDS)) {
    $("board").focus({ preventScroll: true });
  }
}

function pressed(event) {
  const { frame } = playback;
  const key = event.key.toLowerCase();
  const usesKeys = event.target.matches("select, input:not([type=checkbox])")
    || (key === " " && event.target.matches("button, input, summary"));
  if (!frame || usesKeys || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "p") toggle();
  else if (key === "n") $("step").click();
  else if (!settings.agents().includes(null)) return;
  else if (key === "f") playback.finishRound();
  else if (/^[1-4]$/.test(key)) {
    $("fraction").value = 25 * key;
    playback.refresh();
  } else if (Object.hasOwn(MOVE_KEYS, key)) {
    if (frame.moves.some(({ direction }) => direction === MOVE_KEYS[key])) playback.move(MOVE_KEYS[key]);
  } else return;
  event.preventDefault();
}

for (const [name, colour] of Object.entries(setup.style.colours)) {
  document.documentElement.style.setProperty(`--${name}`, colour);
}
fillControls(setup);
makeMoveButtons((direction) => playback.move(direction));

on("start", "click", toggle);
on("step", "click", () => playback.step());
on("reset", "click", reset);
on("fork", "click", () => playback.fork(playback.frame.step, leaveReplay));
on("back", "click", () => playback.swap());
on("finish", "click", () => playback.finishRound());
on("time", "input", () => playback.seek(Number($("time").value)));
on("save", "click", save);
on("open", "click", () => $("file").click());
on("file", "change", async () => {
  if ($("file").files.length) await openFile($("file").files[0]);
  $("file").value = "";
});
on("new-seed", "click", () => {
  $("seed").value = Math.floor(1e6 * Math.random());
  newGame();
});
on("error", "click", () => playback.pause());
on("overlay", "change", () => playback.frame && playback.askForValues());
on("map", "input", () => fitSizeToMap(setup.maps));
$("rules").parentElement.addEventListener("change", newGame);
for (const id of ["left", "right", "helper", "rear", "fraction", "sight"]) {
  on(id, "input", () => playback.frame && playback.refresh());
}
for (const id of ["speed", "every-action", "numbers", "dots", "overlay", "measure"]) on(id, "input", redraw);
addEventListener("pointerdown", () => (usesPointer = true));
addEventListener("keydown", () => (usesPointer = false));
for (const type of ["click", "change"]) document.body.addEventListener(type, giveKeysToBoard);

on("board", "pointermove", (event) => {
  pointer = playback.frame && board.cellAt(event, playback.frame);
  redraw();
});
on("board", "pointerleave", () => {
  pointer = null;
  redraw();
});
on("board", "click", (event) => {
  const move = playback.frame && moveTo(board.cellAt(event, playback.frame));
  if (move) playback.move(move.direction);
});
addEventListener("keydown", pressed);
addEventListener("pagehide", () => playback.close());
addEventListener("pageshow", (event) => event.persisted && location.reload());
new ResizeObserver(() => {
  drawn = [];
  redraw();
}).observe($("stage"));
setInterval(() => playback.thinkingSince !== null && writeStatus(playback), 250);
setInterval(() => playback.keepOpen(), KEEP_OPEN_MS);

if (setup.has_replay) openReplay(() => api.newGame({ replay: true }));
else newGame();
