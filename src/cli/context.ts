import type { Command } from "commander";
import type { RepoClient } from "../sdk/client.js";
import { InputError } from "../sdk/errors.js";
import type { Notice } from "../sdk/http/notice.js";
import { forCommandLine } from "./advice.js";
import type { GlobalOptions, Io } from "./io.js";
import { Output } from "./output/output.js";
import { chooseServer, noServer, type Server } from "./settings/server.js";

/** What a command works with: its output, the global options, and the client, made when first needed. */
export class Context {
  readonly out: Output;
  readonly signal: AbortSignal;
  /** For a command that prints a result and still fails, as `check` and `verify` do. */
  exitCode = 0;
  /** The tokens in use, to be kept out of whatever is reported. */
  readonly secrets: (string | undefined)[];
  /** The command whose action is running. */
  command: Command | undefined;
  private readonly clients = new Map<string | undefined, Promise<RepoClient>>();
  private warnedOfProfile = false;

  constructor(
    readonly io: Io,
    readonly options: GlobalOptions,
  ) {
    this.out = new Output(io, Boolean(options.json));
    this.signal = io.signal;
    this.secrets = [io.env.INVENIO_TOKEN?.trim()];
  }

  /** The server that was named, if any. `record` counts where it is a URL and no flag or variable names one. */
  async server(record?: string): Promise<Server | undefined> {
    const server = await chooseServer(this.options, this.io.env, record);
    if (server?.overruled && !this.warnedOfProfile) {
      const winner = this.options.url ? "--url" : "INVENIO_URL";
      this.out.warn(`${winner} comes before --profile ${server.overruled}, so the server is ${server.url}.`);
      this.warnedOfProfile = true;
    }
    return server;
  }

  /** The client for the server that was named. Pass the command's record argument, if it has one. */
  async client(record?: string): Promise<RepoClient> {
    const server = await this.server(record);
    if (!server) throw noServer();
    if (server.practice) this.out.note("Practice repository: nothing here is really published.");
    // The client is most of the SDK, which a command that needs no server should not wait for.
    const { connect } = await import("./connect.js");
    return connect(this, server);
  }

  /** A command that works on many records keeps one client for each server, and so one queue and one set of connections. */
  sharedClient(url: string | undefined, create: () => Promise<RepoClient>): Promise<RepoClient> {
    const client = this.clients.get(url) ?? create();
    this.clients.set(url, client);
    return client;
  }

  /** A hint of the SDK, with this command's flags in place of options. */
  advise(hint: string | undefined): string | undefined {
    return (hint && forCommandLine(hint, this.command)) || undefined;
  }

  /** Prints a notice of the SDK. A wait during an outage becomes a countdown. */
  showNotice(notice: Notice): void {
    const { seconds, minutesLeft, reason } = notice.params ?? {};
    if (notice.code !== "retry" || minutesLeft === undefined) {
      this.out.note(`${notice.message} ${this.advise(notice.hint) ?? ""}`.trimEnd());
      return;
    }
    this.out.note(String(reason));
    this.out.countDown(Number(seconds), (left) => `Trying again in ${left} s, for up to ${minutesLeft} min more.`);
  }

  /**
   * Asks before what cannot be undone, and throws on a no. With nobody to ask, the command itself is consent,
   * unless it `needsYes`, as deleting does.
   */
  async confirm(question: string, { needsYes = false } = {}): Promise<void> {
    if (this.options.yes) return;
    if (this.out.interactive) {
      if (/^y(es)?$/i.test(await this.out.ask(`${question} [y/N]`))) return;
      throw new InputError("declined", "Stopped, as you asked.");
    }
    if (needsYes)
      throw new InputError("needs_yes", `${question} There is no terminal to ask in.`, { hint: "Add --yes." });
  }
}
