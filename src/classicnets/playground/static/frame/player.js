// Keeps one run alive on the server, and asks it for steps at the chosen pace.

import { ask, release } from "./api.js";
import { showTrouble } from "./panels.js";

const SLOW = 30; // steps per second
const LONGEST_DEBT_S = 0.1; // Steps that the server could not keep up with are not owed for ever.

/** Dispatches "frame" when there is something new to draw, and "state" on any other change. */
export class Player extends EventTarget {
  /** The live run: its id, the scene that stays the same, and the latest frame. */
  run = null;
  playing = false;
  /** Steps per second. */
  pace = 1;

  #experiment;
  #settings;
  #queue = Promise.resolve();
  #waiting = 0;
  #restartQueued = false;
  #timer;

  constructor() {
    super();
    addEventListener("pagehide", () => this.#drop());
    addEventListener("pageshow", (event) => event.persisted && this.restart());
  }

  /** Whether the run belongs to the experiment that was loaded last. */
  get isCurrent() {
    return this.run?.experiment === this.#experiment;
  }

  get busy() {
    return this.playing || this.#waiting > 0;
  }

  /** Whether the settings have changed since the run began. */
  get isStale() {
    return this.#restartQueued;
  }

  /** Whether the eye can follow single steps. */
  get isSlow() {
    return !this.playing || this.pace <= SLOW;
  }

  setPace(pace) {
    this.pace = pace;
    this.#tell("state");
  }

  load(experiment, settings) {
    this.#experiment = experiment;
    this.#settings = settings;
    this.#tell("frame");
    this.restart();
  }

  /** Starts again with the page's present settings. Calls that pile up count as one. */
  restart = () => {
    if (this.#restartQueued) return this.#queue;
    this.#restartQueued = true;
    return this.inTurn(async () => {
      this.#restartQueued = false;
      const experiment = this.#experiment;
      try {
        const order = { experiment, settings: this.#settings(), replaces: this.run?.id };
        this.run = { experiment, ...(await ask("POST", "runs", order)) };
      } catch (error) {
        this.#drop();
        throw error;
      } finally {
        this.#tell("frame");
      }
    });
  };

  advance(steps) {
    return this.inTurn(async () => {
      const run = this.run;
      if (!run || run.frame.finished) return this.pause();
      run.frame = await ask("POST", `runs/${run.id}/steps`, { steps });
      this.#tell("frame");
      if (run.frame.finished) this.pause();
    });
  }

  play() {
    if (this.playing) return;
    if (!this.isStale && (!this.run || this.run.frame.finished)) this.restart();
    this.playing = true;
    this.#tell("state");
    this.#keepPace(performance.now(), 1);
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.#timer);
    this.#tell("state");
  }

  /** Resolves when every request so far has been answered. */
  settled() {
    return this.#queue;
  }

  #keepPace(before, owed) {
    this.#timer = requestAnimationFrame(() => {
      const now = performance.now();
      owed = Math.min(owed + (this.pace * (now - before)) / 1000, 1 + this.pace * LONGEST_DEBT_S);
      const steps = this.#waiting ? 0 : Math.floor(owed);
      if (steps) this.advance(steps);
      this.#keepPace(now, owed - steps);
    });
  }

  /** Requests go one at a time, so that their answers cannot cross. */
  inTurn(job) {
    this.#count(+1);
    this.#queue = this.#queue
      .then(job)
      .catch((error) => {
        this.pause();
        showTrouble(error);
      })
      .finally(() => this.#count(-1));
    return this.#queue;
  }

  #count(change) {
    this.#waiting += change;
    this.#tell("state");
  }

  #drop() {
    this.pause();
    if (this.run) release(`runs/${this.run.id}`);
    this.run = null;
  }

  #tell(news) {
    this.dispatchEvent(new Event(news));
  }
}
