import type { ReactNode } from "react";
import { AbortedError } from "../../sdk/errors.js";
import type { Notice } from "../../sdk/http/notice.js";
import type { Questions } from "../plain/questions.js";
import type { Key } from "../terminal/keys.js";
import type { Terminal } from "../terminal/terminal.js";
import { errorText, noticeText, waitText } from "../wording.js";
import { type Binding, EVERYWHERE, Router } from "./router.js";
import { Store } from "./store.js";

export type Tone = "success" | "info" | "warning" | "error";

export interface Layer {
  id: number;
  kind: "screen" | "dialog";
  node: ReactNode;
}

interface Task {
  label: string;
  controller: AbortController;
  /** Whether it lets the keys go on once it has to wait for the server. */
  yields: boolean;
  /** Whether it has done so. */
  isBehind?: boolean;
}

type Draw<T> = (close: (result?: T) => void) => ReactNode;

const FLASH_MS = 5000;
const MAX_HOLD_MS = 4000;
const WAITING_NOTICES = ["retry", "rate_limit"];

/** The running interface: the stack of screens and dialogs, the message line, and the keys that wait their turn. */
export class Ui {
  readonly layers = new Store<readonly Layer[]>([]);
  readonly message = new Store<{ text: string; tone: Tone } | undefined>(undefined);
  /** Why a request waits, and for how long yet. Unlike a message, it outlasts a key. */
  readonly countdown = new Store<string | undefined>(undefined);
  readonly tasks = new Store<readonly Task[]>([]);
  readonly size: Store<{ columns: number; rows: number }>;
  /** A callback that is put here is called once React has drawn all earlier updates. */
  readonly drawn = new Store<(() => void) | undefined>(undefined);
  readonly router = new Router((binding) => this.perform(binding));
  /** Each is asked before Ctrl+C ends the program. */
  readonly guards = new Set<() => boolean | Promise<boolean>>();
  /** Lines to print once the terminal is restored, such as a new DOI. */
  readonly linesAfterExit: string[] = [];
  readonly ended: Promise<void>;
  readonly #life = new AbortController();
  /** Aborted when the program ends. */
  readonly signal = this.#life.signal;
  readonly #queue: Key[] = [];
  #draining: Promise<void> | undefined;
  #lastId = EVERYWHERE;
  #flashTimer: NodeJS.Timeout | undefined;
  #countdownTimer: NodeJS.Timeout | undefined;
  #asking = false;

  constructor(
    readonly terminal: Terminal,
    /** In plain mode, this asks what each dialog would, and nothing is drawn. */
    readonly plain?: Questions,
  ) {
    const measure = () => ({ columns: terminal.columns, rows: terminal.rows });
    this.size = new Store(measure());
    terminal.on("resize", () => this.size.set(measure())).on("keys", (keys: Key[]) => this.press(keys));
    this.ended = new Promise((resolve, reject) => {
      this.signal.addEventListener("abort", () => (this.signal.reason ? reject(this.signal.reason) : resolve()));
    });
  }

  /** Whether a task holds the keys. */
  get isHeld(): boolean {
    return this.tasks.get().some(({ isBehind }) => !isBehind);
  }

  /** Whether a task goes on behind the keys. */
  get hasTaskBehind(): boolean {
    return this.tasks.get().some(({ isBehind }) => isBehind);
  }

  get topLayer(): number {
    return this.layers.get().at(-1)?.id ?? EVERYWHERE;
  }

  /** Opens a screen over the others, which keep their state. Resolves with what it closes with. */
  screen<T = void>(draw: Draw<T>): Promise<T | undefined> {
    return this.#open("screen", draw);
  }

  /** The same for a `Dialog`, behind which the screen stays in sight. */
  dialog<T = void>(draw: Draw<T>): Promise<T | undefined> {
    return this.#open("dialog", draw);
  }

  /** Shows a message until the next key. One that is no error or warning also goes by itself. */
  flash(text: string, tone: Tone = "success", ms = FLASH_MS): void {
    clearTimeout(this.#flashTimer);
    this.message.set({ text, tone });
    if (tone === "success" || tone === "info") {
      this.#flashTimer = setTimeout(() => this.message.set(undefined), ms).unref();
    }
  }

  fail(error: unknown): void {
    this.flash(errorText(error), error instanceof AbortedError ? "info" : "error");
  }

  /** For a client's `onNotice`. A notice about a wait counts its seconds down. */
  readonly notice = (notice: Notice): void => {
    if (WAITING_NOTICES.includes(notice.code)) this.#countDown(notice);
    else this.flash(noticeText(notice), "warning");
  };

  #countDown(notice: Notice): void {
    const endsAt = Date.now() + Number(notice.params?.seconds ?? 0) * 1000;
    const tick = () => {
      const seconds = Math.ceil((endsAt - Date.now()) / 1000);
      this.countdown.set(seconds > 0 ? waitText(notice, seconds) : undefined);
      if (seconds <= 0) clearInterval(this.#countdownTimer);
    };
    clearInterval(this.#countdownTimer);
    if (!this.plain) this.#countdownTimer = setInterval(tick, 1000).unref();
    tick();
    this.#releaseKeys();
  }

  #releaseKeys(): void {
    this.tasks.set(this.tasks.get().map((task) => Object.assign(task, { isBehind: task.yields })));
    this.press([]);
  }

  /**
   * Runs `work` under a spinner. Keys wait until it is done, so open no dialog inside it; Ctrl+C aborts it.
   * If it fails, the keys that were typed ahead are dropped, since they were meant for its success. Work that `yields`
   * holds the keys only until it has to wait out an outage, or the server has been silent for a few seconds.
   */
  async busy<T>(label: string, work: (signal: AbortSignal) => Promise<T>, { yields = false } = {}): Promise<T> {
    const task: Task = { label, controller: new AbortController(), yields };
    this.tasks.set([...this.tasks.get(), task]);
    const silence = yields ? setTimeout(() => this.#releaseKeys(), MAX_HOLD_MS).unref() : undefined;
    try {
      return await work(AbortSignal.any([task.controller.signal, this.signal]));
    } catch (error) {
      if (!yields) this.#queue.length = 0;
      // The request that was waiting has been given up.
      clearInterval(this.#countdownTimer);
      this.countdown.set(undefined);
      throw error;
    } finally {
      clearTimeout(silence);
      this.tasks.set(this.tasks.get().filter((other) => other !== task));
      this.press([]);
    }
  }

  /** Runs a binding as its key would: a disabled one tells why, and a failure is shown. */
  perform(binding: Pick<Binding, "run" | "disabled">): unknown {
    if (binding.disabled) return this.flash(binding.disabled, "warning");
    try {
      const result = binding.run();
      if (result instanceof Promise) result.catch((error) => this.fail(error));
      return result;
    } catch (error) {
      this.fail(error);
      return true;
    }
  }

  /** Ends the program if every guard agrees. Asked again while a guard's question is open, it just ends. */
  async quit(): Promise<void> {
    if (this.#asking) return this.end();
    this.#asking = true;
    try {
      for (const guard of [...this.guards].reverse()) if (!(await guard())) return;
      this.end();
    } finally {
      this.#asking = false;
    }
  }

  /** Ends the program at once; with an error, as a failure that the command line reports. */
  end(error?: unknown): void {
    this.#life.abort(error ?? null);
  }

  /** Hands a key on to whatever comes next, before any that are waiting. */
  replay(key: Key): void {
    this.#queue.unshift(key);
    this.press([]);
  }

  /** Queues keys. Resolves when they are handled, or must wait for a task. */
  press(keys: readonly Key[]): Promise<void> {
    if (this.plain) return Promise.resolve();
    const running = this.tasks.get().filter(({ controller }) => !controller.signal.aborted);
    if (this.tasks.get().length > 0 && keys.some(({ name }) => name === "ctrl+c")) {
      for (const { controller } of running) controller.abort();
      if (running.length === 0) this.end(new AbortedError());
    } else {
      for (const key of keys) this.#queue.push(key);
    }
    this.#draining ??= this.#drain();
    return this.#draining;
  }

  /** Handles the queued keys one by one. React draws between two, so each key acts on the screen that the last one left. */
  async #drain(): Promise<void> {
    for (;;) {
      await new Promise(setImmediate);
      if (this.signal.aborted) return;
      await new Promise<void>((resolve) => this.drawn.set(resolve));
      if (this.#queue.length === 0 || this.isHeld) break;
      const endsClick = this.#queue[0]?.name === "release" || this.#queue[0]?.name === "drag";
      if (this.message.get() && !endsClick) this.message.set(undefined);
      this.router.dispatch(this.topLayer, this.#queue);
    }
    this.#draining = undefined;
  }

  #open<T>(kind: Layer["kind"], draw: Draw<T>): Promise<T | undefined> {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const node = draw((result) => {
        this.layers.set(this.layers.get().filter((layer) => layer.id !== id));
        resolve(result);
      });
      this.layers.set([...this.layers.get(), { id, kind, node }]);
    });
  }
}
