// The list of a folder's games.

import { $, element, on } from "./dom.js";
import { counted, labelled, SIDES, whole } from "./words.js";

const MOST_ROWS = 200; // round the game on show

/** Who lost a game. The seat tells two sides of one name apart. */
function loserOf({ names, winner }, setup) {
  const name = labelled(setup, names[1 - winner]);
  return name && names[0] !== names[1] ? name : SIDES[1 - winner];
}

function resultOf({ winner, ending }) {
  if (winner === null) return ending === "over" ? "Draw" : "Unfinished";
  return `${SIDES[winner]} won${ending === "forfeit" ? " by forfeit" : ""}`;
}

export class Listing {
  #groups;
  #tried = 0; // the game that was last asked for, so that the list can pass a damaged one
  #shown = null;

  /** `open` opens a game by its number, and resolves to false if the user declines. */
  constructor(setup, open) {
    Object.assign(this, { setup, open });
    const games = setup.replays.map((game, number) => ({ ...game, number }));
    const kinds = [
      (game) => game.winner !== null && `Lost by ${loserOf(game, setup)}`,
      (game) => game.winner === null && (game.ending === "over" ? "Drawn" : "Unfinished"),
      (game) => game.ending === "forfeit" && "Forfeited",
    ];
    this.#groups = new Map([["All", games]]);
    for (const kind of kinds) for (const [title, group] of Map.groupBy(games, kind)) if (title) this.#groups.set(title, group);
    $("which").replaceChildren(...[...this.#groups].map(([title, { length }]) => new Option(`${title}: ${counted(length, "game")}`)));
    $("games").hidden = games.length < 2;
    on("which", "change", () => (this.#games.some(({ number }) => number === this.#shown) ? this.#write() : this.#go(this.#games[0])));
    on("previous", "click", () => this.step(-1));
    on("next", "click", () => this.step(1));
    this.#write();
  }

  step(way) {
    this.#go(this.#beside(way));
  }

  /** Marks the game on show, or none. */
  show(number = null) {
    if (number === this.#shown) return;
    this.#shown = number;
    this.#write();
  }

  get #games() {
    return [...this.#groups.values()][$("which").selectedIndex];
  }

  #beside(way) {
    return way > 0 ? this.#games.find(({ number }) => number > this.#tried) : this.#games.findLast(({ number }) => number < this.#tried);
  }

  async #go(game) {
    if (!game) return;
    this.#tried = game.number;
    if ((await this.open(game.number)) === false) this.#tried = this.#shown ?? 0;
    this.#write();
  }

  #write() {
    const first = Math.max(0, this.#games.findIndex(({ number }) => number >= this.#tried) - MOST_ROWS / 2);
    $("rows").replaceChildren(...this.#games.slice(first, first + MOST_ROWS).map((game) => this.#row(game)));
    $("previous").disabled = !this.#beside(-1);
    $("next").disabled = !this.#beside(1);
    const [row, box] = [$("rows").querySelector("[aria-current=true]"), $("listed")];
    if (row) box.scrollTop = Math.min(Math.max(box.scrollTop, row.offsetTop + 2 * row.offsetHeight - box.clientHeight), row.offsetTop - 2 * row.offsetHeight);
  }

  #row(game) {
    const cell = (text, more) => element("td", { title: text, ...more }, text);
    const row = element("tr", { onclick: () => this.#go(game) },
      cell(game.file.replace(/^0*(\d+)-.*|\.json$/i, "$1"), { title: game.file }),
      ...game.names.map((name) => cell(labelled(this.setup, name), { title: name })),
      cell(resultOf(game), { className: SIDES[game.winner]?.toLowerCase() ?? "" }),
      cell(whole(game.rounds)));
    row.setAttribute("aria-current", game.number === this.#shown);
    return row;
  }
}
