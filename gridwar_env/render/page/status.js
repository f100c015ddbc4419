// Writes the text round the board. Names come from users, so they only ever go in as text.

import { $ } from "./dom.js";
import { counted, labelled, MOUNTAIN, SIDES, TERRAIN, whole } from "./words.js";

/** `state` is a text and perhaps a side to colour it by, for a game that has not ended. */
export function writeStatus(game, frame, state, sliderStep = frame.step) {
  const { round, cells, units, supply } = frame.totals;
  $("round").textContent = `Round ${whole(round)}`;
  SIDES.forEach((side, player) => {
    const army = units[player] === null ? "? units" : counted(units[player], "unit");
    const totals = [counted(cells[player], "cell"), army, `${whole(supply[player])} supplied`];
    $(`${side.toLowerCase()}-totals`).textContent = totals.map((part) => part.replace(" ", "\u00a0")).join(" · ");
  });
  const winner = game.forfeit === null ? frame.winner : 1 - game.forfeit;
  const ending = winner !== null ? [`${SIDES[winner]} wins`, winner] : [frame.over ? "A draw" : "The replay ends"];
  const [text, player] = frame.ended ? ending : state;
  Object.assign($("state"), { textContent: text, className: SIDES[player]?.toLowerCase() ?? "" });
  $("result").textContent = $("result").title = frame.ended ? resultOf(frame, game) : "";
  $("time").max = frame.length;
  if (!$("time").matches(":active")) $("time").value = sliderStep;
  $("steps").textContent = `${whole(frame.step)} / ${whole(frame.length)}`;
  $("steps").style.minWidth = `${2 * whole(frame.length).length + 2}ch`; // or the slider would shift
  $("step-back").disabled = frame.step === 0;
  $("sight-row").hidden = !game.fog;
}

function resultOf({ over, winner, names, totals: { cells, round } }, game) {
  const name = (player) => labelled(game, names[player]) || SIDES[player];
  if (game.forfeit !== null) return `${name(game.forfeit)} forfeited the game.`;
  if (!over) return "";
  const ending = round < game.max_rounds ? "Nobody can move" : "The round limit is reached";
  if (winner === null) return `${ending}, with ${whole(cells[0])} cells to ${whole(cells[1])}.`;
  if (!cells[1 - winner]) return `${name(winner)} took every cell.`;
  return `${name(winner)} won the tiebreak, by ${whole(cells[winner])} cells to ${whole(cells[1 - winner])}.`;
}

export function describeReplay({ names, note }) {
  return `A replay of ${names.map((name, player) => name || SIDES[player]).join(" against ")}. ${note}`;
}

export function writeCell(frame, pointer, otherwise) {
  if (!pointer || pointer[0] >= frame.rows || pointer[1] >= frame.cols) return void ($("cell").textContent = otherwise);
  const { owner, units, supplied, pending, visible, terrain, belief } = frame.cells;
  const cell = pointer[0] * frame.cols + pointer[1];
  const stack = visible[cell] ? `${units[cell].toFixed(2)} units` : "unseen";
  const parts = terrain[cell] === MOUNTAIN ? [] : [SIDES[owner[cell]], stack, supplied[cell] ? "supplied" : "cut off"];
  if (belief?.[cell] >= 0) parts.splice(2, 0, `${belief[cell].toFixed(2)} as ${SIDES[1 - owner[cell]]} believes`);
  if (terrain[cell]) parts.push(`a ${TERRAIN[terrain[cell]]}`);
  $("cell").textContent = `(${pointer.join(", ")}) ${parts.join(", ")}${pending[cell] ? ", still to act" : ""}`;
}
