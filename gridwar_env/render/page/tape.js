// Gives any step of a saved game from the changes that the engine recorded. `replays/tape.py` has the format.

const [OWNER, SUPPLIED, PENDING, SEEN_BY_LEFT, ACTIVE, HAS_UNITS] = [3, 4, 8, 16, 64, 128];
const CHART_POINTS = 200;

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Reader {
  place = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  byte() {
    return this.bytes[this.place++];
  }

  number() {
    let [sum, weight, byte] = [0, 1, 128];
    for (; byte > 127; weight *= 128) sum += weight * ((byte = this.byte()) & 127);
    return sum % 2 ? -(sum + 1) / 2 : sum / 2;
  }
}

export class Tape {
  #now;
  #keyframes = []; // copies of `#now`, as the changes can only be read forwards
  #rounds = []; // the totals at the start of each round

  static async of(data) {
    const readers = Object.entries(data.streams).map(async ([name, text]) => [name, new Reader(await inflated(text))]);
    return new Tape(data, Object.fromEntries(await Promise.all(readers)));
  }

  constructor(data, streams) {
    Object.assign(this, data, { streams });
    const area = this.rows * this.cols;
    this.spacing = Math.max(area, 500);
    this.#now = { step: -1, active: 0, looks: new Uint8Array(area), levels: new Float64Array(area), totals: Array(7).fill(0) };
    while (this.#now.step < this.length) {
      this.#advance();
      const { step, totals: [round] } = this.#now;
      if (round !== this.#rounds.at(-1)?.round) this.#rounds.push(this.#totals());
      if (step % this.spacing === 0) this.#keyframes.push([structuredClone(this.#now), Object.values(streams).map(({ place }) => place)]);
    }
    const stride = 1 + Math.floor(this.#rounds.length / CHART_POINTS);
    this.history = [...this.#rounds.filter((_, place) => place % stride === 0), this.#totals()];
  }

  /** The nearest step after `step`, or before it for a `way` of −1, at which a round begins. */
  nextRound(step, way) {
    if (way < 0) return this.#rounds.findLast((each) => each.step < step)?.step ?? 0;
    return this.#rounds.find((each) => each.step > step)?.step ?? this.length;
  }

  /** A step as the viewer's server would send it. `side` is whose view to show, or null for all. */
  frame(step, side) {
    this.#seek(step);
    const { rows, cols, length, scale, terrain } = this;
    const { active, mover, direction, looks, levels } = this.#now;
    const over = this.over && step === length;
    const seer = over ? null : side;
    const has = (bit) => looks.map((look) => (look & bit ? 1 : 0));
    const visible = seer === null ? looks.map(() => 1) : has(SEEN_BY_LEFT << seer);
    const units = levels.map((level, cell) => (level && visible[cell] ? (level - 0.5) / scale : 0));
    const known = (totals) => ({ ...totals, units: totals.units.map((each, player) => (seer === 1 - player ? null : each)) });
    const placeOf = (cell) => [Math.floor(cell / cols), cell % cols];
    return {
      rows, cols, step, length, over,
      ended: step === length,
      winner: over ? this.winner : null,
      active: placeOf(active),
      last: step && visible[mover] ? { cell: placeOf(mover), direction } : null,
      moves: [],
      totals: known(this.#totals()),
      history: this.history.map(known),
      cells: { owner: looks.map((look) => look & OWNER), supplied: has(SUPPLIED), pending: has(PENDING), terrain, visible, units },
    };
  }

  #seek(step) {
    const [keyframe, places] = this.#keyframes[Math.floor(step / this.spacing)];
    if (this.#now.step > step || this.#now.step < keyframe.step) {
      this.#now = structuredClone(keyframe);
      Object.values(this.streams).forEach((reader, number) => (reader.place = places[number]));
    }
    while (this.#now.step < step) this.#advance();
  }

  #advance() {
    const now = this.#now;
    const { directions, totals, counts, gaps, looks, units } = this.streams;
    if (++now.step) now.direction = directions.number();
    let cell = (now.mover = now.active);
    let loss = 0;
    for (let left = counts.number(); left > 0; left--) {
      cell += gaps.number();
      const flipped = looks.byte();
      now.looks[cell] ^= flipped & ~HAS_UNITS;
      if (now.looks[cell] & ACTIVE) now.active = cell;
      if (!(flipped & HAS_UNITS)) continue;
      const number = units.number();
      if (cell === now.mover) loss = now.levels[cell] - number;
      now.levels[cell] += cell === now.mover ? -loss : number + loss;
    }
    for (let which = 0; which < now.totals.length; which++) now.totals[which] += totals.number();
  }

  #totals() {
    const { step, totals } = this.#now;
    const pair = (first) => [totals[first], totals[first + 3]];
    return { step, round: totals[0], cells: pair(1), units: pair(2).map((tenths) => tenths / 10), supply: pair(3) };
  }
}
