// Tracks which game and step are shown, and moves through them. It never touches the DOM.

import * as api from "./api.js";

const SLOW_ROUND_MS = 1000;
const VIEW_SECONDS = 0.3; // a new frame waits so long for the agent's view, so that they show together
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const stillOpen = (game) => api.ask(game, "seek", { step: 0, plan: game.players }).then(() => game);

export class Playback {
  game = null;
  frame = null;
  actionValues = null;
  other = null; // a fork's original, or an original's fork, with the step at which it was left
  running = false;
  wantedStep = null; // where the slider is, until that frame has come
  awaitsView = false;
  error = null;
  isLost = false; // whether the error is that the server no longer has the game
  #intent = 0; // counts the user's commands: the reply to an earlier one is dropped
  #openings = 0;
  #opening = null;
  #thinking = null; // the request in which an agent plays. A game has one at a time.
  #valuing = null;
  #seeking = null;
  #steps = []; // those asked for and not yet made: 1 forwards, and −1 back

  /** `settings` reads the controls, `changed` redraws, and `mayClose` asks about unsaved moves. */
  constructor(settings, changed, mayClose) {
    Object.assign(this, { settings, changed, mayClose });
  }

  /**
   * Shows the game that `opening` returns, and keeps `other` open. `adopt` sets the controls for
   * it. Resolves to true, to false if it failed or was declined, or to undefined if a later call
   * took its place.
   */
  open(opening, adopt, { step = 0, other = null } = {}) {
    const number = ++this.#openings;
    const superseded = () => number !== this.#openings;
    const work = async () => {
      const before = this.#games;
      let [game, chosen] = [null, null];
      try {
        game = await opening();
        game.unsaved ??= []; // the steps at which a human moved
        if (superseded()) return;
        const allowed = await this.mayClose(before.filter((each) => each !== game && each !== other?.game), game.unsaved);
        if (superseded()) return;
        if (!allowed) return this.#abandon();
        chosen = this.settings.players();
        adopt(game, this.game);
        game.players ??= this.settings.players();
        game.finishers ??= game.players.agents;
        game.helpsInRound ??= [0, 0]; // by player
        const frame = await api.frameAfter(game, "seek", { step, plan: this.settings.plan(game.helpsInRound) });
        if (superseded()) return;
        this.#thinking = this.#valuing = null;
        Object.assign(this, { game, other });
        this.#show(frame);
        return true;
      } catch (error) {
        if (superseded()) return;
        if (chosen && this.game) this.settings.seat(this.game, chosen);
        this.fail(error);
        return this.#abandon();
      } finally {
        for (const each of [game, ...before]) if (!this.#games.includes(each)) api.close(each);
      }
    };
    this.pause();
    return (this.#opening = work().finally(this.changed));
  }

  /** A new fork takes the place of an earlier one. Newly chosen players are for the fork alone. */
  fork(step, adopt) {
    const { game } = this;
    const isWatched = game.is_replay || !game.players.agents.includes(null);
    if (isWatched) game.players.sight = this.settings.players().sight; // a player's fog never lifts unasked
    const other = game.isFork ? this.other : { game, step };
    const unsaved = game.isFork ? game.unsaved.filter((each) => each < step) : [];
    const opening = async () => ({ ...(await api.ask(game, "fork", { step })), isFork: true, forkedAt: step, unsaved });
    return this.open(opening, adopt, { step, other });
  }

  /** Switches between a fork and its original. */
  swap() {
    const { game, step } = this.other;
    const adopt = (_, left) => {
      left.players = this.settings.players();
      this.settings.seat(game, game.players);
    };
    return this.open(() => stillOpen(game), adopt, { step, other: { game: this.game, step: this.frame.step } });
  }

  get hasUnsaved() {
    return this.#games.some((game) => game.unsaved.length);
  }

  /** Whether the game is over, and the chosen players differ from the players who finished it. */
  get hasNewPlayers() {
    const { frame, game, settings } = this;
    return frame.over && !game.is_replay && settings.agents().some((name, side) => name !== game.finishers[side]);
  }

  get canFork() {
    const { frame, game } = this;
    return !frame.over && (frame.step < frame.length || game.is_replay);
  }

  /** Whether a human is playing, and the game is paused before an agent's move. */
  get awaitsStart() {
    const { frame } = this;
    return this.settings.hasHuman() && !this.running && !frame.ended && !frame.awaits_human && frame.step === frame.length;
  }

  fail({ message, isLost = false }) {
    Object.assign(this, { error: message, isLost, running: false });
    this.changed();
  }

  close() {
    this.#games.forEach(api.close);
  }

  /** Tells the server that the page still wants its games. */
  keepOpen() {
    return Promise.allSettled(this.#games.map(stillOpen));
  }

  pause() {
    return this.#command(false, async () => {});
  }

  /** Goes to a step. While the slider is dragged, only its newest position is requested. */
  seek(step) {
    return this.#command(false, async (current) => {
      await this.#seeking;
      if (!current()) return;
      const asked = this.#frame("seek", { step });
      this.#seeking = asked.catch(() => {});
      const frame = await asked;
      if (current()) this.#show(frame);
    }, step);
  }

  /** Reloads the frame after the plan changes, which affects who moves and each move's preview. */
  refresh() {
    return this.#command(this.running, async (current) => {
      await this.#fetch("seek", {}, current);
      await this.#run(current);
    });
  }

  start() {
    return this.#command(true, async (current) => {
      if (this.frame.ended) await this.#fetch("seek", { step: 0 }, current);
      await this.#run(current);
    });
  }

  get isStepping() {
    return this.#steps.length > 0;
  }

  /** Goes on by an action or a round, or back for a `way` of −1. Quick presses queue up. */
  step(way) {
    if (this.isStepping) return this.#steps.push(way);
    const [steps, sought] = [[way], this.wantedStep];
    const done = this.#command(false, async (current) => {
      if (sought !== null) await this.#fetch("seek", { step: sought }, current);
      for (; current() && steps.length; steps.shift()) {
        if (steps[0] < 0) await this.#fetch("back", { whole_round: !this.settings.everyAction() }, current);
        else if (!this.frame.ended && !this.frame.awaits_human) await this.#advance(current);
      }
    });
    this.#steps = steps;
    return done.finally(() => steps.splice(0));
  }

  move(direction) {
    if (this.awaitsStart) return this.start();
    if (!this.frame.awaits_human || this.#thinking) return;
    const { frame } = this;
    return this.#command(true, async (current) => {
      if (this.frame !== frame) return this.#run(current); // it was meant for a game that has gone
      await this.#play("move", { direction }, current, () => true).catch((error) => this.#recover(error, current));
      await this.#run(current);
    });
  }

  finishRound() {
    if (!this.frame.awaits_human) return;
    this.game.helpsInRound[this.frame.player] = this.frame.totals.round;
    this.running = true;
    return this.refresh();
  }

  /** Whether to skip the action values, since whole rounds pass too quickly to read them. */
  get skipsValues() {
    return this.running && !this.frame.awaits_human && !this.settings.everyAction();
  }

  /** Fetch the agent's view of the frame on show, and of any that replaces it meanwhile. */
  askForValues() {
    const { game, frame } = this;
    const isAnswered = this.actionValues && typeof this.actionValues.progress !== "number";
    if (!frame || this.#valuing || isAnswered || !this.#wantsValues) return;
    const request = api.ask(game, "action_values", { step: frame.step, plan: this.#plan() })
      .catch((error) => ({ error: error.message }))
      .then((actionValues) => {
        if (this.#valuing !== request) return;
        this.#valuing = null;
        if (this.frame !== frame) return this.askForValues();
        Object.assign(this, { actionValues, awaitsView: false });
        this.changed();
        if (typeof actionValues.progress === "number") sleep(0.02).then(() => this.askForValues());
      });
    this.#valuing = request;
  }

  get thinkingSince() {
    return this.#thinking?.since ?? null;
  }

  get #wantsValues() {
    return !this.frame.over && this.settings.overlay() && !this.skipsValues;
  }

  get #games() {
    return [this.game, this.other?.game].filter(Boolean);
  }

  /**
   * Cancels the commands that wait for a game that did not open, or they would use the old game.
   */
  #abandon() {
    this.#intent++;
    Object.assign(this, { running: false, wantedStep: null });
    return false;
  }

  async #command(running, work, wantedStep = null) {
    const intent = ++this.#intent;
    const current = () => intent === this.#intent;
    Object.assign(this, { running, wantedStep, error: null, isLost: false });
    this.#steps = [];
    this.changed();
    try {
      await this.#opening;
      if (current()) await work(current);
    } catch (error) {
      if (current()) this.fail(error);
    }
    if (current()) this.wantedStep = null;
    this.askForValues();
    this.changed();
  }

  async #run(current) {
    while (current() && this.running && !this.frame.ended && !this.frame.awaits_human) {
      const began = performance.now();
      await this.#advance(current);
      if (this.settings.everyAction()) await this.#valuing;
      if (this.frame.awaits_human) return;
      const spare = this.settings.secondsPerFrame() - (performance.now() - began) / 1000;
      // With no time to spare, the next request overlaps painting.
      if (spare > 0) await sleep(spare);
    }
    if (current() && this.frame.ended) this.running = false;
  }

  /**
   * Plays one action or one round. A slow round takes several requests, and a very slow round also
   * shows the frames in between.
   */
  async #advance(current) {
    const whole_round = !this.settings.everyAction();
    const { round } = this.frame.totals;
    const done = (frame) => !whole_round || frame.ended || frame.awaits_human || frame.totals.round > round;
    const began = performance.now();
    const shows = (frame) => done(frame) || performance.now() - began > SLOW_ROUND_MS;
    let { step } = this.frame;
    while (current()) {
      const frame = await this.#play("advance", { step, whole_round }, current, shows);
      if (!frame || done(frame)) return;
      step = frame.step;
    }
  }

  async #play(command, body, current, shows) {
    await this.#thinking?.settled;
    if (!current()) return null;
    const [game, asked] = [this.game, this.#frame(command, body)];
    if ((body.step ?? this.frame.step) >= this.frame.length && !game.is_replay) {
      Object.assign(game, { players: this.settings.players(), finishers: this.settings.agents() });
    }
    if (command === "move" && !game.unsaved.includes(this.frame.step)) game.unsaved.push(this.frame.step);
    const thinking = { since: performance.now(), settled: asked.catch(() => {}) };
    this.#thinking = thinking;
    try {
      const frame = await asked;
      if (current() && shows(frame)) this.#show(frame);
      else if (!current() && game === this.game) this.#lengthen(frame);
      return frame;
    } finally {
      if (this.#thinking === thinking) this.#thinking = null;
    }
  }

  /** After a move fails, the server may have played it and lost only the reply. */
  async #recover(error, current) {
    const { game, frame: { step } } = this;
    if (!current()) return;
    const { length } = await this.#frame("seek").catch(() => Promise.reject(error));
    if (length > step) return this.#fetch("seek", { step: length }, current);
    game.unsaved = game.unsaved.filter((each) => each < step);
    throw error;
  }

  /** Handles a reply that came after a pause: the timeline grows, and the board stays as it is. */
  #lengthen({ length, history, parting }) {
    if (length <= this.frame.length) return;
    const waited = this.running && this.frame.awaits_human;
    Object.assign(this.frame, { length, history, parting, awaits_human: false });
    if (waited) this.start();
    this.changed();
  }

  async #fetch(command, body, current) {
    const frame = await this.#frame(command, body);
    if (current()) this.#show(frame);
  }

  #frame(command, body = {}) {
    return api.frameAfter(this.game, command, { step: this.frame.step, plan: this.#plan(), ...body });
  }

  #plan() {
    return this.settings.plan(this.game.helpsInRound);
  }

  #show(frame) {
    const hadView = Boolean(this.actionValues);
    Object.assign(this, { frame, actionValues: null });
    if (!this.#wantsValues) this.awaitsView = false;
    else if (hadView) {
      const wait = (this.awaitsView = sleep(VIEW_SECONDS).then(() => {
        if (this.awaitsView === wait) this.awaitsView = false;
        this.changed();
      }));
    }
    this.askForValues();
    this.changed();
  }
}
