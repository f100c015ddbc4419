// Joins the controls to the playback, and the playback to what is drawn.

import * as api from "./api.js";
import { labelControls, seatChosen, seatPlayers, seatReplay, settings } from "./controls.js";
import { makeMoveButtons, writeDecision } from "./decision.js";
import { $, isPlainKey, on } from "./dom.js";
import { focusBoard, isForGame, watchFocus } from "./focus.js";
import * as form from "./form.js";
import { Listing } from "./listing.js";
import { writePanels } from "./panels.js";
import { Playback } from "./playback.js";
import { writeRules } from "./rules.js";
import { mayClose, save, savePage } from "./saving.js";
import { Scene } from "./scene.js";
import { DIRECTIONS, HOLD, whole } from "./words.js";

const MOVE_KEYS = { " ": HOLD, h: HOLD, arrowup: 1, arrowright: 2, arrowdown: 3, arrowleft: 4, w: 1, d: 2, s: 3, a: 4 };
const KEEP_OPEN_MS = 60_000;

const setup = await api.setup();
const playback = new Playback(settings, redraw, mayClose);
const scene = new Scene(setup.style, redraw, clickCell);
const listing = new Listing(setup, openListed);
let described = null;
let reopenReplay = null;

function redraw() {
  const { frame, game, other, running } = playback;
  labelControls();
  if (playback.awaitsView) return;
  writePanels(playback);
  if (!frame) return;
  if (game !== described) writeRules((described = game));
  listing.show(game.number ?? other?.game.number);
  const actionValues = settings.overlay() ? playback.actionValues : null;
  const turns = settings.everyAction() || frame.awaits_human || (settings.overlay() && !running);
  const advice = settings.hasHuman() && playback.canFork && !running ? "To play from this step, press Fork here." : "";
  scene.draw(game, frame, { turns, actionValues, advice, beliefs: $("beliefs").checked });
  writeDecision(playback, actionValues);
  $("board").style.cursor = moveTo(scene.pointer) ? "pointer" : "";
}

/** The human's move that a click on this cell would make. */
function moveTo(cell) {
  const { awaits_human, active, moves } = playback.frame;
  return cell && (awaits_human || playback.awaitsStart) && moves.find(({ direction }) => {
    const { rows, cols } = DIRECTIONS[direction];
    return cell[0] === active[0] + rows && cell[1] === active[1] + cols;
  });
}

/** Ignores the second click of a double click, which would move the next stack. */
const singly = (handler) => (event) => event.detail > 1 || handler(event);

function clickCell(event, cell) {
  const move = moveTo(cell);
  if (move) singly(() => playback.move(move.direction))(event);
}

const seatToPlay = (game, before) => seatChosen(game, before, setup);

async function newGame() {
  const sent = form.entries();
  const opened = await playback.open(() => api.newGame(form.gameOptions()), (game, before) => {
    form.accept(sent);
    seatToPlay(game, before);
  });
  if (opened === false) form.revert(sent);
  return opened;
}

function openReplay(opening) {
  return playback.open(opening, (game, before) => {
    reopenReplay = () => openReplay(opening);
    form.showReplay(game);
    seatReplay(game, before);
  });
}

/** Opens a game of the folder. Resolves to false if the user keeps the game on show. */
async function openListed(number) {
  const opened = await openReplay(async () => ({ ...(await api.newGame({ replay: number })), number }));
  return opened !== false || Boolean(playback.error);
}

/**
 * Restarts the game. A replay or a fork returns to its own start, which the form may not describe.
 */
async function reset() {
  const { game, other } = playback;
  const opened = await (game?.is_replay ? playback.seek(0) : game?.isFork ? playback.fork(0, seatToPlay) : newGame());
  if (!playback.isLost) return opened;
  await playback.keepOpen(); // which finds out whether the other game is lost too
  const latest = await api.setup().catch(() => setup);
  // The server has restarted with other agents or files.
  if (JSON.stringify(latest) !== JSON.stringify(setup)) return location.reload();
  return game.is_replay || other?.game.is_replay ? reopenReplay() : newGame();
}

async function toggle() {
  if (playback.running) playback.pause();
  else if (!playback.hasNewPlayers || (await reset())) playback.start();
}

function openFile(file) {
  return openReplay(async () => {
    if (file.size <= setup.max_replay_bytes) return api.openReplay(file);
    throw new Error(`the replay is larger than the limit of ${whole(setup.max_replay_bytes)} bytes`);
  });
}

function pressed(event) {
  const { frame } = playback;
  const key = event.key.toLowerCase();
  if (!frame || !isForGame(event) || !isPlainKey(event) || event.defaultPrevented) return;
  const watches = !settings.hasHuman() || playback.game.is_replay;
  const way = { n: 1, b: -1, ...(watches && { arrowright: 1, arrowleft: -1 }) }[key];
  if (key === "p" || (key === " " && watches)) toggle();
  else if (way) (event.repeat && playback.isStepping) || playback.step(way);
  else if (key === "[" || key === "]") listing.step(key === "]" ? 1 : -1);
  else if (watches) return;
  else if (key === "f") event.repeat || playback.finishRound();
  else if (/^[1-4]$/.test(key)) {
    $("fraction").value = 25 * key;
    playback.refresh();
  } else if (Object.hasOwn(MOVE_KEYS, key)) {
    const isLegal = frame.moves.some(({ direction }) => direction === MOVE_KEYS[key]);
    if (!event.repeat && (isLegal || playback.awaitsStart)) playback.move(MOVE_KEYS[key]);
  } else return;
  // A player's next key may be Space, which any other control would take.
  if (!watches && !event.target.matches("#time")) focusBoard();
  event.preventDefault();
}

form.fillForm(setup);
seatPlayers({ agents: setup.agents, names: [], labels: [] }, { ...settings.players(), agents: setup.first_choices });
makeMoveButtons((direction) => singly(() => playback.move(direction)));
watchFocus();

on("start", "click", toggle);
on("step", "click", () => playback.step(1));
on("step-back", "click", () => playback.step(-1));
on("reset", "click", reset);
on("fork", "click", () => playback.fork(playback.frame.step, seatToPlay));
on("back", "click", () => playback.swap());
on("finish", "click", singly(() => playback.finishRound()));
on("time", "input", () => playback.seek(Number($("time").value)));
on("save", "click", () => save(playback.game).catch((error) => playback.fail(error)));
on("export", "click", () => savePage(playback.game, playback.frame).catch((error) => playback.fail(error)));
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
for (const id of ["overlay", "every-action"]) on(id, "change", () => playback.askForValues());
on("map", "input", form.fitSizeToMap);
on("game", "change", newGame);
for (const id of ["left", "right", "helper", "rear", "fraction", "sight"]) {
  on(id, "input", () => playback.frame && playback.refresh());
}
for (const id of ["overlay", "beliefs"]) on(id, "input", redraw);

addEventListener("keydown", pressed);
addEventListener("beforeunload", (event) => playback.hasUnsaved && event.preventDefault());
addEventListener("pagehide", () => playback.close());
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(() => playback.thinkingSince !== null && redraw(), 250);
setInterval(() => playback.keepOpen(), KEEP_OPEN_MS);

if (setup.replays.length) openListed(0);
else newGame();
