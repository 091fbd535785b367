import { text as readAll } from "node:stream/consumers";
import { count, InputError, plainLine, type RepoClient, throwIfAborted } from "../sdk/index.js";
import type { Context } from "./context.js";
import { describeFailure } from "./output/report.js";

/** The help for an argument that `forEachRecord` reads. */
export const RECORDS_ARGUMENT = "ids, DOIs or URLs; - reads them from stdin, one a line";

/** The same, where other arguments follow and the records have to fit into one. */
export const RECORD_LIST_ARGUMENT = "an id, DOI or URL; ids joined by commas; or - to read them from stdin, one a line";

/** What a command has to say about one record. */
export interface Result {
  /** What `--json` prints. */
  data: unknown;
  /** What is printed where this is the only record. */
  lines: string | readonly string[];
  /** What follows the record's name where it is one of several. Default: the lines. */
  summary?: string;
  /** Prints the lines as they are among several too, for output that another program reads. */
  bare?: boolean;
}

/** One record's turn. Its messages and its question take account of the other records. */
export interface Turn {
  /** The record as the user named it. */
  ref: string;
  /** Whether this is one of a list, as opposed to the one record that the command was given. */
  several: boolean;
  /** The client for this record's server. Records on one server share it. */
  client(): Promise<RepoClient>;
  note(text: string): void;
  warn(text: string): void;
  /** As `Context.confirm`. Among several, it waits until every record has come this far, and the user answers once. */
  confirm(question: string, options?: { needsYes?: boolean }): Promise<void>;
}

export interface SeveralOptions {
  /** What is being worked on, for messages. Default: `record`. */
  noun?: string;
  /** The one question, where this many wait for an answer. */
  question?(waiting: number): string;
}

/**
 * Runs a command's work for each record that was named. One record gives its result or its error as it is. Several
 * give a line each, or `{rows, failed}` under `--json`, and a failure does not stop the rest.
 */
export async function forEachRecord(
  context: Context,
  given: string | readonly string[],
  work: (turn: Turn) => Promise<Result>,
  options: SeveralOptions = {},
): Promise<void> {
  const typed = [given].flat().flatMap(splitIds);
  const [only] = typed;
  if (typed.length === 1 && only !== undefined && only !== "-") {
    const { data, lines } = await work(onlyTurn(context, only));
    return context.out.result(data, lines);
  }
  await new ListRun(context, work, options).run(await readRecordList(context, typed));
}

/** The records that some arguments name, each once. */
export async function readRecordList(context: Context, given: string | readonly string[]): Promise<string[]> {
  const typed = [given].flat().flatMap(splitIds);
  const piped = typed.includes("-") ? await readPiped(context) : [];
  return [...new Set(typed.flatMap((ref) => (ref === "-" ? piped : [ref])))];
}

/** Only plain ids are split, because a DOI or a URL may hold a comma of its own. */
function splitIds(argument: string): string[] {
  return /^[\w-]+(,\s*[\w-]+)+,?$/.test(argument) ? argument.split(/,\s*/).filter(Boolean) : [argument];
}

/** The first column of each line, so that the output of `repo ls`, or of another such command, can be piped in. */
async function readPiped({ io }: Context): Promise<string[]> {
  if (io.stdin.isTTY) {
    throw new InputError("usage", "- reads a list from stdin, but nothing is piped in.", {
      hint: "Put a command in front, as in `repo ls --ids | repo publish -`.",
    });
  }
  const lines = (await readAll(io.stdin)).split(/[\r\n]+/).map((line) => line.trim());
  return lines.filter((line) => line && !line.startsWith("#")).map((line) => line.replace(/(\t| {2}).*/, ""));
}

function onlyTurn(context: Context, ref: string): Turn {
  return {
    ref,
    several: false,
    client: () => context.client(ref),
    note: (text) => context.out.note(text),
    warn: (text) => context.out.warn(text),
    confirm: (question, options) => context.confirm(question, options),
  };
}

/** A record whose work is held at its question. */
interface Waiting {
  ref: string;
  question: string;
  needsYes: boolean;
  /** Lets the work go on, and waits for its end. */
  resume(): Promise<void>;
}

class ListRun {
  readonly #clients = new Map<string | undefined, RepoClient>();
  readonly #rows = new Map<string, object>();
  readonly #exitCodes: number[] = [];
  readonly #waiting: Waiting[] = [];

  constructor(
    private readonly context: Context,
    private readonly work: (turn: Turn) => Promise<Result>,
    private readonly options: SeveralOptions,
  ) {}

  async run(refs: string[]): Promise<void> {
    const { context } = this;
    const { noun = "record" } = this.options;
    for (const ref of refs) {
      throwIfAborted(context.signal);
      await this.#startTurn(ref);
    }
    if (this.#waiting.length > 0) await this.#askOnce();
    for (const { resume } of this.#waiting) {
      throwIfAborted(context.signal);
      await resume();
    }

    const failed = this.#exitCodes.length;
    if (refs.length === 0) context.out.note(`The list is empty, so no ${noun} was touched.`);
    else context.out.note(`${count(refs.length, noun)}: ${refs.length - failed} succeeded, ${failed} failed.`);
    context.out.result({ rows: refs.map((ref) => this.#rows.get(ref)), failed });
    context.exitCode = Math.max(0, ...this.#exitCodes);
  }

  /** Returns when the record's work has ended, or has stopped at its question. */
  #startTurn(ref: string): Promise<void> {
    const { context } = this;
    return new Promise((paused, interrupted) => {
      const confirm: Turn["confirm"] = async (question, { needsYes = false } = {}) => {
        const mustAsk = !context.options.yes && (context.out.interactive || needsYes);
        if (!mustAsk) return;
        await new Promise<void>((goOn) => {
          const resume = () => {
            goOn();
            return ended;
          };
          this.#waiting.push({ ref, question, needsYes, resume });
          paused();
        });
      };
      const ended = this.#finishTurn({
        ref,
        several: true,
        client: () => this.#client(ref),
        note: (text) => context.out.note(`${shownName(ref)}: ${text}`),
        warn: (text) => context.out.warn(`${shownName(ref)}: ${text}`),
        confirm,
      });
      ended.then(paused, interrupted);
    });
  }

  async #finishTurn(turn: Turn): Promise<void> {
    const { context } = this;
    const input = shownName(turn.ref);
    try {
      const { data, lines, bare, summary = [lines].flat().join(" ") } = await this.work(turn);
      const isObject = typeof data === "object" && data !== null && !Array.isArray(data);
      this.#rows.set(turn.ref, { input, ...(isObject ? data : { result: data }) });
      if (!context.options.json) context.out.result(undefined, bare ? lines : plainLine(`${input}  ${summary}`));
    } catch (thrown) {
      if (context.signal.aborted) throw thrown;
      const { error, problems, exitCode } = describeFailure(thrown, context);
      this.#rows.set(turn.ref, { input, error });
      this.#exitCodes.push(exitCode);
      context.out.problems(problems);
      context.out.error(`${input}: ${error.message}`);
      if (error.hint) context.out.note(error.hint);
    }
  }

  async #askOnce(): Promise<void> {
    const { noun = "record", question = (waiting) => `Go on with ${count(waiting, noun)}?` } = this.options;
    if (!this.options.question) {
      for (const each of this.#waiting) this.context.out.note(`${shownName(each.ref)}: ${each.question}`);
    }
    await this.context.confirm(question(this.#waiting.length), {
      needsYes: this.#waiting.some(({ needsYes }) => needsYes),
    });
  }

  async #client(ref: string): Promise<RepoClient> {
    const url = (await this.context.server(ref))?.url;
    const client = this.#clients.get(url) ?? (await this.context.client(ref));
    this.#clients.set(url, client);
    return client;
  }
}

/** A secret link carries its token in the query, which is never printed. */
function shownName(ref: string): string {
  return /[?&]token=/.test(ref) ? ref.replace(/\?.*/s, "") : ref;
}
