// Reads and fills the page's controls.

export const $ = (id) => document.getElementById(id);

const FRAMES_PER_SECOND = [1, 2, 4, 8, 15, 30, 60, Infinity];
const SEATS = ["left", "right"];
const HUMAN = "";
let ruleFields = [];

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
    ...Object.fromEntries(ruleFields.map(({ name, read }) => [name, read()])),
    map: $("map").value || null,
    seed: $("seed").value,
  }),
};

/** A number, a text that the server reads, or a checkbox for a choice of two. */
function addRuleField([name, { value, label, help, limits, is_text }]) {
  const choices = Array.isArray(limits[0]) && limits[0];
  const input = Object.assign(document.createElement("input"), { id: name.replaceAll("_", "-") });
  const row = Object.assign(document.createElement("label"), { title: help });
  row.append(...(choices ? [input, ` ${label}`] : [`${label} `, input]));
  if (choices) $("rules").after(row);
  else $("seed").parentElement.before(row);
  if (choices) input.type = "checkbox";
  else if (!is_text) Object.assign(input, { type: "number", min: limits[0], max: limits[1], step: limits[1] < 1 ? 0.05 : 1 });
  const read = () => (choices ? choices[Number(input.checked)] : is_text ? input.value : Number(input.value));
  const write = (given) => (choices ? (input.checked = given === choices[1]) : (input.value = [given ?? "off"].flat().join("x")));
  write(value);
  return { name, read, write };
}

export function fillControls({ agents, first_choices, maps, first_map, rules }) {
  const options = () => agents.map((name) => new Option(name, name));
  SEATS.forEach((seat, player) => {
    $(seat).replaceChildren(new Option("Human", HUMAN), ...options());
    $(seat).value = first_choices[player];
  });
  $("helper").replaceChildren(...options());
  $("helper").value = "champion";
  ruleFields = Object.entries(rules).map(addRuleField);
  const labels = { train: "Generated, training set", test: "Generated, test set" };
  const label = (name) => (Object.hasOwn(labels, name) ? labels[name] : name);
  $("map").replaceChildren(new Option("Two halves", ""), ...Object.keys(maps).map((name) => new Option(label(name), name)));
  $("map").append(Object.assign(new Option("As in the replay", ""), { hidden: true }));
  $("map").value = first_map ?? "";
  fitSizeToMap(maps);
}

/** A typed map has a size and terrain of its own. */
export function fitSizeToMap(maps) {
  const size = maps[$("map").value];
  $("size").disabled = $("terrain").disabled = Boolean(size);
  if (size) [$("size").value, $("terrain").value] = [size, 0];
}

/** Take over a replay's options, and those of its agents that are on offer. */
export function adoptReplay(game, { agents, stand_in }) {
  ruleFields.forEach(({ name, write }) => write(game[name]));
  $("seed").value = game.seed;
  $("map").selectedIndex = $("map").length - 1;
  $("sight").value = "all";
  $("size").disabled = $("terrain").disabled = false;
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
