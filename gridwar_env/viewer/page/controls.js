// Reads and fills the controls for who plays, and how it is shown.

import { $ } from "./dom.js";
import { pace } from "./scene.js";
import { labelled, moversIn } from "./words.js";

const SEATS = ["left", "right"];
export const HUMAN = "human"; // as the server credits a human's moves

export const settings = {
  everyAction: pace.everyAction,
  overlay: () => $("overlay").checked,
  secondsPerFrame: () => 1 / pace.framesPerSecond(),
  /** A name, `null` for a human, or "" for a replay's side that is not on offer. */
  agents: () => SEATS.map((seat) => ($(seat).selectedIndex === 0 ? null : $(seat).value)),
  hasHuman: () => settings.agents().includes(null),
  /** The settings that a game remembers while another game is shown. */
  players: () => ({ agents: settings.agents(), helper: $("helper").value, helps_in_rear: $("rear").checked, sight: $("sight").value }),
  plan: (helpsInRound) => ({ ...settings.players(), helps_in_round: helpsInRound, fraction: $("fraction").value / 100 }),
  seat: seatPlayers,
};

const optionFor = (name, game) => Object.assign(new Option(labelled(game, name), name), { title: name });

export function seatPlayers(game, { agents, helper, helps_in_rear, sight }) {
  const options = () => game.agents.map((name) => optionFor(name, game));
  SEATS.forEach((seat, player) => {
    $(seat).replaceChildren(new Option("Human", HUMAN), ...options());
    const recorded = game.names[player];
    if (game.is_replay && recorded !== HUMAN && !game.agents.includes(recorded)) {
      $(seat).append(Object.assign(optionFor(recorded || "unnamed", game), { value: "" }));
    }
    $(seat).selectedIndex = agents[player] === null ? 0 : [...$(seat).options].findLastIndex(({ value }) => value === agents[player]);
  });
  $("helper").replaceChildren(...options());
  $("helper").value = game.agents.includes(helper) ? helper : "champion-v2";
  $("rear").checked = helps_in_rear;
  $("sight").value = sight;
}

export function seatReplay(game, before) {
  const agents = game.names.map((name) => (name === HUMAN ? null : game.agents.includes(name) ? name : ""));
  seatPlayers(game, { ...settings.players(), agents, sight: before?.is_replay ? $("sight").value : "all" });
}

/** Seats the chosen players in the game that follows `before`, replacing any not on offer. */
export function seatChosen(game, before, { stand_in }) {
  const { agents, sight, ...helping } = settings.players();
  const successor = (name, player) => {
    if (name === null || game.agents.includes(name)) return name;
    const movers = moversIn(name || before.names[player]);
    return movers.includes(HUMAN) ? null : game.agents.includes(movers.at(-1)) ? movers.at(-1) : stand_in;
  };
  seatPlayers(game, { ...helping, agents: agents.map(successor), sight: sight === "all" ? "human" : sight });
}

export function labelControls() {
  $("fraction-text").textContent = `${$("fraction").value}%`;
  for (const id of [...SEATS, "helper"]) $(id).title = $(id).selectedOptions[0]?.title ?? "";
}
