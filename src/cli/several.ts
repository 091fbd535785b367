import { text as readAll } from "node:stream/consumers";
import type { RepoClient } from "../sdk/client.js";
import { InputError } from "../sdk/errors.js";
import { groupBy } from "../sdk/group-by.js";
import { inParallel } from "../sdk/in-parallel.js";
import { count, plainLine } from "../sdk/text.js";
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

/** What a command's work on one record is given. Its messages and its question take account of the other records. */
export interface RecordTask {
  /** The record as the user named it. */
  ref: string;
  /** Whether this is one of a list, as opposed to the one record that the command was given. */
  several: boolean;
  /** The client for this record's server. Records on one server share it. */
  client(): Promise<RepoClient>;
  note(text: string): void;
  warn(text: string): void;
  /**
   * As `Context.confirm`. Among several, it waits until every record has come this far, and the user answers once. The
   * list above that question shows this record as `listed`, or else by its own question.
   */
  confirm(question: string, options?: { needsYes?: boolean; listed?: string }): Promise<void>;
}

export interface SeveralOptions {
  /** What is being worked on, for messages. Default: `record`. */
  noun?: string;
  /** The one question, where this many wait for an answer. */
  question?(waiting: number): string;
  /** Set by a command that only reads, so that all its items can be worked on side by side. */
  onlyReads?: boolean;
  /** Names what an item changes on the server. Default: its record, with all versions. */
  subjectOf?(ref: string): Promise<string | undefined>;
}

/**
 * Runs a command's work for each record that was named. One record gives its result or its error as it is. Several
 * are worked on side by side and give a line each, or `{rows, failed}` under `--json`, and a failure does not stop the rest.
 */
export async function forEachRecord(
  context: Context,
  given: string | readonly string[],
  work: (task: RecordTask) => Promise<Result>,
  options: SeveralOptions = {},
): Promise<void> {
  const typed = [given].flat().flatMap(splitIds);
  const [only] = typed;
  if (typed.length === 1 && only !== undefined && only !== "-") {
    const { data, lines } = await work(onlyTask(context, only));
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

function onlyTask(context: Context, ref: string): RecordTask {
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
  listed?: string;
  needsYes: boolean;
  /** Lets the work go on, and waits for its end. */
  resume(): Promise<void>;
}

class ListRun {
  readonly #rows = new Map<string, object>();
  readonly #exitCodes: number[] = [];
  readonly #waiting = new Map<string, Waiting>();
  /** The records whose line is still to be printed, in the order in which they were given. Those that have ended have one. */
  readonly #unprinted = new Map<string, Result["lines"] | undefined>();

  constructor(
    private readonly context: Context,
    private readonly work: (task: RecordTask) => Promise<Result>,
    private readonly options: SeveralOptions,
  ) {}

  async run(refs: string[]): Promise<void> {
    const { context } = this;
    const { noun = "record" } = this.options;
    for (const ref of refs) this.#unprinted.set(ref, undefined);
    try {
      const groups = await this.#groupBySubject(refs);
      const forEach = (step: (ref: string) => Promise<void> | undefined) =>
        inParallel(groups, context, async (group) => {
          for (const ref of group) if (!context.signal.aborted) await step(ref);
        });
      await forEach((ref) => this.#startTurn(ref));
      const waiting = refs.flatMap((ref) => this.#waiting.get(ref) ?? []);
      if (waiting.length > 0) await this.#askOnce(waiting);
      await forEach((ref) => this.#waiting.get(ref)?.resume());
    } finally {
      // After an interruption, the records that have ended are still reported.
      for (const [ref, lines] of this.#unprinted) if (!lines) this.#unprinted.delete(ref);
      this.#printInOrder();
    }

    const failed = this.#exitCodes.length;
    if (refs.length === 0) context.out.note(`The list is empty, so no ${noun} was touched.`);
    else context.out.note(`${count(refs.length, noun)}: ${refs.length - failed} succeeded, ${failed} failed.`);
    context.out.result({ rows: refs.map((ref) => this.#rows.get(ref)), failed });
    context.exitCode = Math.max(0, ...this.#exitCodes);
  }

  /** The server fails when two requests change the same record, even in different versions. So those take turns. */
  async #groupBySubject(refs: string[]): Promise<string[][]> {
    const { context } = this;
    const conceptOf = async (ref: string) =>
      (await (await this.#client(ref)).records.current(ref, { signal: context.signal })).parent.id;
    const { onlyReads, subjectOf = conceptOf } = this.options;
    const subjects = new Map<string, string | undefined>();
    await inParallel(onlyReads || refs.length === 1 ? [] : refs, context, async (ref) => {
      // The item's own work meets the same failure, and reports it.
      subjects.set(ref, await subjectOf(ref).catch(() => undefined));
    });
    return [...groupBy(refs, (ref) => subjects.get(ref) ?? ref).values()];
  }

  async #client(ref: string): Promise<RepoClient> {
    const { context } = this;
    return context.sharedClient((await context.server(ref))?.url, () => context.client(ref));
  }

  /** Returns when the record's work has ended, or has stopped at its question. */
  #startTurn(ref: string): Promise<void> {
    const { context } = this;
    return new Promise((paused, interrupted) => {
      const confirm: RecordTask["confirm"] = async (question, { needsYes = false, listed } = {}) => {
        const mustAsk = !context.options.yes && (context.out.interactive || needsYes);
        if (!mustAsk) return;
        await new Promise<void>((goOn) => {
          const resume = () => {
            goOn();
            return ended;
          };
          this.#waiting.set(ref, { ref, question, listed, needsYes, resume });
          paused();
        });
      };
      const ended = this.#finishTask({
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

  async #finishTask(task: RecordTask): Promise<void> {
    const { context } = this;
    const input = shownName(task.ref);
    try {
      const { data, lines, bare, summary = [lines].flat().join(" ") } = await this.work(task);
      const isObject = typeof data === "object" && data !== null && !Array.isArray(data);
      this.#rows.set(task.ref, { input, ...(isObject ? data : { result: data }) });
      this.#unprinted.set(task.ref, bare ? lines : plainLine(`${input}  ${summary}`));
    } catch (thrown) {
      if (context.signal.aborted) throw thrown;
      const { error, problems, exitCode } = describeFailure(thrown, context);
      this.#rows.set(task.ref, { input, error });
      this.#exitCodes.push(exitCode);
      this.#unprinted.delete(task.ref);
      context.out.problems(problems);
      context.out.error(`${input}: ${error.message}`);
      if (error.hint) context.out.note(error.hint);
    }
    this.#printInOrder();
  }

  /** Records are worked on side by side, and yet their lines come in the order of the list. */
  #printInOrder(): void {
    for (const [ref, lines] of this.#unprinted) {
      if (lines === undefined) return;
      this.#unprinted.delete(ref);
      if (!this.context.options.json) this.context.out.result(undefined, lines);
    }
  }

  async #askOnce(waiting: readonly Waiting[]): Promise<void> {
    const { noun = "record", question = (number) => `Go on with ${count(number, noun)}?` } = this.options;
    for (const { ref, listed, question: own } of waiting) this.context.out.note(`${shownName(ref)}: ${listed ?? own}`);
    await this.context.confirm(question(waiting.length), { needsYes: waiting.some(({ needsYes }) => needsYes) });
  }
}

/** A secret link carries its token in the query, which is never printed. */
export function shownName(ref: string): string {
  return /[?&]token=/.test(ref) ? ref.replace(/\?.*/s, "") : ref;
}
