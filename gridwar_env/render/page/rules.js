// Tells a game's rules, with the values that it drew from any ranges.

import { $, element } from "./dom.js";
import { counted, whole } from "./words.js";

export function writeRules({ max_rounds, tiebreak, fog, odds, attacker_break, defender_break, defender_strength, reinforcement }) {
  const number = (value) => Number(value.toPrecision(3));
  const rules = {
    Goal: `Take every cell by the end of round ${whole(max_rounds)}. Otherwise ${tiebreak ? "the side with more cells wins" : "it is a draw"}.`,
    Supply: "A cell that its owner's land joins to the home edge is supplied. It has a pale dot, and a bright line runs round such land.",
    "A round": `Each supplied cell's units grow by ${number(reinforcement)}. Then each cell acts once, in a hidden random order. Those still to act have a folded corner.`,
    "An action": "Hold, or send units to a neighbour. They merge with friends, and fight enemies. The cell to act has a white frame.",
    "A fight": `A defender has ${number(defender_strength)} times an attacker's firepower. More than ${number(odds[1])} to 1 takes the cell, and `
      + `${number(100 * defender_break)}% of its defenders retreat. Where they cannot, it needs more than ${number(odds[0])} to 1, and they are `
      + `wiped out. Otherwise ${number(100 * attacker_break)}% of the attackers come back.`,
    Terrain: "Nothing enters a mountain. A fort (battlements) doubles its defenders' firepower, so an attack needs 1.41 times as many. "
      + "A city (a green house) gains three times as much.",
    Fog: fog && `A side sees who owns each cell, but ${fog === "blind" ? "no enemy stack" : `only the enemy stacks within ${counted(fog, "step")} of its land`}.`,
  };
  const items = Object.entries(rules).filter(([, text]) => text);
  $("rules-text").replaceChildren(...items.map(([title, text]) => element("li", {}, element("b", {}, `${title}.`), ` ${text}`)));
}
