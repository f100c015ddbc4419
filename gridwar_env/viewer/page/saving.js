// Saves games, and asks before a human's unsaved moves are dropped.

import * as api from "./api.js";
import { $, element } from "./dom.js";
import { focusBoard } from "./focus.js";
import { counted, labelled } from "./words.js";

const DOWNLOAD_MS = 60_000;

function download(file, game, names, length, suffix) {
  const word = (name) => labelled(game, name).replace(/[^\p{L}\p{N}_]+/gu, " ").trim().replaceAll(" ", "-").slice(-40);
  const size = [game.size, game.size].flat().slice(0, 2).join("x");
  const parts = ["gridwar", names.map(word).filter(Boolean).join("-vs-"), size, `seed${game.seed}`, `step${length}`, game.isFork && "fork"];
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${parts.filter(Boolean).join("-")}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export async function save(game) {
  const file = await api.fileOf(game, "replay");
  const { names, moves } = JSON.parse(await file.text());
  download(file, game, names, moves.length, "json");
  game.unsaved = game.unsaved.filter((step) => step >= moves.length);
}

export async function savePage(game, { names, length }) {
  download(await api.fileOf(game, "page"), game, names, length, "html");
}

/** Whether `games` may be closed. Moves at the steps in `kept` survive in another game. */
export async function mayClose(games, kept) {
  const lost = (game) => game.unsaved.filter((step) => !kept.includes(step)).length;
  const atRisk = games.filter(lost);
  if (!atRisk.length) return true;
  const where = (game) => `${counted(lost(game), "move")} in ${game.isFork ? "the fork" : "the game"}`;
  $("unsaved-text").textContent = `You have not saved ${atRisk.map(where).join(", and ")}.`;
  $("unsaved").returnValue = ""; // a browser may leave the last answer there when Escape closes it
  $("unsaved").showModal();
  await new Promise((resolve) => $("unsaved").addEventListener("close", resolve, { once: true }));
  const answer = $("unsaved").returnValue;
  focusBoard();
  if (answer === "save") for (const game of atRisk) await save(game);
  return answer === "save" || answer === "discard";
}
