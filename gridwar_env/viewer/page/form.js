// The fields under Game. They describe the game on show, or the one that is being opened.

import { $ } from "./dom.js";

let ruleFields = [];
let mapSizes = {};
let accepted = new Map();

/** Adds a rule's field: a number, text for the server to parse, or a checkbox for two choices. */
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

export function fillForm({ maps, first_map, rules }) {
  ruleFields = Object.entries(rules).map(addRuleField);
  mapSizes = maps;
  const labels = { train: "Generated, training set", test: "Generated, test set" };
  const label = (name) => (Object.hasOwn(labels, name) ? labels[name] : name);
  $("map").replaceChildren(new Option("Two halves", ""), ...Object.keys(maps).map((name) => new Option(label(name), name)));
  $("map").append(Object.assign(new Option("As in the replay", ""), { hidden: true }));
  $("map").value = first_map ?? "";
  fitSizeToMap();
}

export const gameOptions = () => ({
  ...Object.fromEntries(ruleFields.map(({ name, read }) => [name, read()])),
  map: $("map").value || null,
  seed: $("seed").value,
});

/** Locks the size and terrain fields if the chosen map has a fixed layout. */
export function fitSizeToMap() {
  const size = mapSizes[$("map").value];
  $("size").disabled = $("terrain").disabled = Boolean(size);
  if (size) [$("size").value, $("terrain").value] = [size, 0];
}

const propertyOf = (field) => (field.type === "checkbox" ? "checked" : field === $("map") ? "selectedIndex" : "value");

export const entries = () => new Map([...$("game").querySelectorAll("input, select")].map((field) => [field, field[propertyOf(field)]]));

/** Remembers the form's values that opened the game on show. */
export function accept(sent) {
  if (!$("map").value) $("map").selectedIndex = 0;
  accepted = new Map([...sent, [$("map"), $("map").selectedIndex]]);
}

/** Restores the accepted values after `sent` opened no game. Fields edited since then stay. */
export function revert(sent) {
  for (const [field, value] of accepted) {
    if (field[propertyOf(field)] === sent.get(field)) field[propertyOf(field)] = value;
  }
  fitSizeToMap();
}

export function showReplay(game) {
  ruleFields.forEach(({ name, write }) => write(game[name]));
  $("seed").value = game.seed;
  $("map").selectedIndex = $("map").length - 1;
  fitSizeToMap();
  accepted = entries();
}
