// How directions, amounts, names and scores are written.

export const HOLD = 0;
export const DIRECTIONS = [
  { name: "Hold", sign: "•", rows: 0, cols: 0 },
  { name: "Up", sign: "↑", rows: -1, cols: 0 },
  { name: "Right", sign: "→", rows: 0, cols: 1 },
  { name: "Down", sign: "↓", rows: 1, cols: 0 },
  { name: "Left", sign: "←", rows: 0, cols: -1 },
];
export const SIDES = ["Left", "Right"];
export const TERRAIN = ["plain", "mountain", "fort", "city"];
export const MOUNTAIN = 1;
const WON_VALUE = 1e6; // a search counts a win as far more than any lead
const LARGE = [["T", 1e12], ["B", 1e9], ["M", 1e6], ["k", 1e3]];

export const whole = (number) => Math.round(number).toLocaleString("en");
export const counted = (number, noun) => `${whole(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;

export function amount(units) {
  for (const [suffix, unit] of LARGE) if (units >= 0.9995 * unit) return amount(units / unit) + suffix;
  const scale = units >= 9.95 ? 1 : units >= 0.095 ? 10 : 100;
  return String(Math.max(Math.round(units * scale), units > 0) / scale);
}

/** A replay's name for a side lists all who moved for it. */
export const moversIn = (name) => name.split(" + ");

/** A name in short, as `labels` pairs them. */
export function labelled({ labels }, name) {
  const label = (part) => labels.find(([long]) => long === part)?.[1];
  return label(name) ?? moversIn(name).map((part) => label(part) ?? part).join(" + ");
}

/** Writes numbers with the fewest digits, from `fewest` on, that tell them apart as `most` would. */
function writerFor(numbers, write, fewest, most) {
  const distinct = (digits) => new Set(numbers.map((number) => write(number, digits))).size;
  let digits = fewest;
  while (distinct(digits) < distinct(most)) digits++;
  return (number) => write(number, digits);
}

/** For each direction that an agent scored: a label, and a share from 0 to 1 to draw. */
export function marks(actionValues) {
  const scores = Object.entries(actionValues?.scores ?? {});
  if (actionValues?.kind === "probability") {
    return new Map(scores.map(([way, share]) => [Number(way), { share, label: `${Math.round(100 * share)}%` }]));
  }
  const values = scores.map(([, value]) => value);
  const isOwn = actionValues?.kind === "score"; // in the agent's own unit
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const sign = (value) => (value < 0 ? "−" : "+");
  const own = (value, digits) => sign(value) + Number(Math.abs(value).toPrecision(digits));
  const lead = (value, digits) => (Math.abs(value) < WON_VALUE ? sign(value) + Math.abs(value).toFixed(digits) : value > 0 ? "win" : "loss");
  const write = isOwn ? writerFor(values, own, 3, 12) : writerFor(values, lead, 1, 3);
  return new Map(scores.map(([way, value]) => [Number(way), { share: high > low ? (value - low) / (high - low) : 1, label: write(value) }]));
}

/** The move that was made here, or else the one that the agent is about to make. */
export function highlight({ played }, actionValues) {
  if (!actionValues) return null;
  if (played !== null) return { direction: played, label: "played" };
  return "choice" in actionValues ? { direction: actionValues.choice, label: "its move" } : null;
}
