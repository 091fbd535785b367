/** A server with the stock settings serves four requests at once, and one slot must stay free for its other users. */
export const SAFE_ON_ANY_SERVER = 3;

/** The time that requests on trial get to reach the server, before it is asked. */
const ARRIVAL_MS = 250;
/** How long a server is left alone after a trial that it failed, so that those who waited meanwhile are served. */
const REST_MS = 1500;
const BETWEEN_CHECKS_MS = 10_000;
/** After this long, a server that had no room for some number of requests is tried with as many again. */
const CEILING_LASTS_MS = 300_000;

/**
 * Slow requests that may take the server's last slot are on trial: they stop after their first bytes while the server
 * is asked something else. If it does not answer, they are withdrawn, which frees their slots at once.
 */
export interface Trial {
  verdict: Promise<void>;
  withdrawal: AbortController;
  /** No request can join once the server has been asked. */
  asked: boolean;
}

/** Finds out beside how many slow requests of ours the server still answers others. */
export class ServerRoom {
  #known = SAFE_ON_ANY_SERVER;
  #ceiling = { requests: 0, until: 0 };
  #isResting = false;
  #checkedAt = 0;
  #trial: Trial | undefined;

  constructor(
    private readonly serverAnswers: () => Promise<boolean>,
    private readonly pool: { underWay(): number; ended(): number; onChange(): void },
  ) {}

  /** Whether one more request would go beyond the room that the server has shown. */
  isFull(): boolean {
    return this.pool.underWay() >= this.#known;
  }

  /** The trial that one more request can join now, if there is any. */
  joinTrial(): Trial | undefined {
    const now = Date.now();
    const isAtCeiling = now < this.#ceiling.until && this.pool.underWay() >= this.#ceiling.requests;
    if (isAtCeiling || this.#isResting || this.#trial?.asked) return undefined;
    this.#trial ??= this.#beginTrial();
    return this.#trial;
  }

  /** The server's other load can grow, so room that it once had is checked now and then. */
  checkAgain(): void {
    if (this.#known <= SAFE_ON_ANY_SERVER || Date.now() < this.#checkedAt + BETWEEN_CHECKS_MS) return;
    void this.#ask();
  }

  #beginTrial(): Trial {
    const trial: Trial = { verdict: Promise.resolve(), withdrawal: new AbortController(), asked: false };
    const judge = async () => {
      await new Promise((resolve) => setTimeout(resolve, ARRIVAL_MS));
      trial.asked = true;
      const hasRoom = this.pool.underWay() <= this.#known || (await this.#ask());
      this.#trial = undefined;
      if (!hasRoom) trial.withdrawal.abort();
      this.pool.onChange();
    };
    trial.verdict = judge();
    return trial;
  }

  async #ask(): Promise<boolean> {
    const underWay = this.pool.underWay();
    const endedBefore = this.pool.ended();
    this.#checkedAt = Date.now();
    const answered = await this.serverAnswers();
    if (answered) {
      // The answer may have come through a slot that one of our own requests has left meanwhile.
      const underWayThroughout = underWay - (this.pool.ended() - endedBefore);
      this.#known = Math.max(this.#known, underWayThroughout);
    } else {
      const requests = Math.max(Math.floor((underWay * 2) / 3), SAFE_ON_ANY_SERVER);
      this.#known = Math.min(this.#known, requests);
      this.#ceiling = { requests, until: Date.now() + CEILING_LASTS_MS };
      this.#isResting = true;
      const endRest = () => {
        this.#isResting = false;
        this.pool.onChange();
      };
      setTimeout(endRest, REST_MS).unref();
    }
    return answered;
  }
}
