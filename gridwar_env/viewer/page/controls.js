// Reads and fills the page's controls.

export const $ = (id) => document.getElementById(id);

const FRAMES_PER_SECOND = [1, 2, 4, 8, 15, 30, 60, Infinity];
const SEATS = ["left", "right"];
const HUMAN = "";

export const settings = {
  everyAction: () => $("every-action").checked,
  overlay: () => $("overlay").checked,
  secondsPerFrame: () => 1 / FRAMES_PER_SECOND[$("speed").value],
  agents: () => SEATS.map((seat) => $(seat).value || null),
  plan: (helpsInRound) => ({
    agents: settings.agents(),
    helper: $("helper").value,
    helps_in_rear: $("rear").checked,
    helps_in_round: helpsInRound,
    fraction: $("fraction").value / 100,
    sight: $("sight").value,
  }),
  game: () => ({
    size: Number($("size").value),
    max_rounds: Number($("max-rounds").value),
    tiebreak: $("tiebreak").checked ? "territory" : null,
    fog: Number($("fog").value) || null,
    map: $("map").value || null,
    seed: $("seed").value,
  }),
};

export function fillControls({ agents, first_choices, maps, first_map, sizes }) {
  const options = () => agents.map((name) => new Option(name, name));
  SEATS.forEach((seat, player) => {
    $(seat).replaceChildren(new Option("Human", HUMAN), ...options());
    $(seat).value = first_choices[player];
  });
  $("helper").replaceChildren(...options());
  $("helper").value = "champion";
  [$("size").min, $("size").max] = sizes;
  const labels = { train: "Generated, training set", test: "Generated, test set" };
  const label = (name) => (Object.hasOwn(labels, name) ? labels[name] : name);
  $("map").replaceChildren(new Option("Two halves", ""), ...Object.keys(maps).map((name) => new Option(label(name), name)));
  $("map").append(Object.assign(new Option("As in the replay", ""), { hidden: true }));
  $("map").value = first_map ?? "";
  fitSizeToMap(maps);
}

/** A typed map has a size of its own. */
export function fitSizeToMap(maps) {
  const size = maps[$("map").value];
  $("size").disabled = Boolean(size);
  if (size) $("size").value = size;
}

/** Take over a replay's options, and those of its agents that are on offer. */
export function adoptReplay(game, { agents, stand_in }) {
  $("size").value = game.size;
  $("max-rounds").value = game.max_rounds;
  $("tiebreak").checked = game.tiebreak !== null;
  $("seed").value = game.seed;
  $("fog").value = game.fog ?? 0;
  $("map").selectedIndex = $("map").length - 1;
  $("sight").value = "all";
  $("size").disabled = false;
  SEATS.forEach((seat, player) => {
    $(seat).value = agents.includes(game.names[player]) ? game.names[player] : stand_in ?? HUMAN;
  });
}

/** A game that is to be played has none of a replay's settings. */
export function leaveReplay({ isFork }) {
  if ($("sight").value === "all") $("sight").value = "human";
  if (!isFork && !$("map").value) $("map").selectedIndex = 0;
}

export function labelControls() {
  const rate = FRAMES_PER_SECOND[$("speed").value];
  const unit = `${settings.everyAction() ? "action" : "round"}${rate === 1 ? "" : "s"}`;
  $("speed-text").textContent = rate === Infinity ? "Flat out" : `${rate} ${unit}/s`;
  $("fraction-text").textContent = `${$("fraction").value}%`;
}
