import { accessSync, constants, existsSync, statSync } from "node:fs";
import path from "node:path";
import type { RepoClient } from "../../sdk/client.js";
import { RepoError, throwIfAborted } from "../../sdk/errors.js";
import type { Profile } from "../../sdk/profile.js";
import { featureRefusal, NEWEST_RELEASE, RELEASE_FEATURES, type ServerRelease } from "../../sdk/rules/releases.js";
import { count, formatSize } from "../../sdk/text.js";
import { quotaOf } from "../../sdk/transfer/upload/quota.js";
import { VERSION } from "../../version.js";
import { connect } from "../connect.js";
import type { Context } from "../context.js";
import { exitCodeOf } from "../output/report.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { describeUser } from "../settings/account.js";
import { Config } from "../settings/config.js";
import { noServer, type Server } from "../settings/server.js";

interface Finding {
  status?: "ok" | "warning" | "failed";
  message: string;
  hint?: string;
  release?: ServerRelease;
}

/** Beyond this, "today" and the expiry of links differ noticeably from the server's. */
const TOLERATED_SKEW_S = 120;

export const define: Define = (command, context) => {
  command.addHelpText(
    "after",
    "\nIt changes nothing on the server. The exit code is that of the first check that fails.",
  );
  command.action(() => doctor(context));
  examples(command, "repo doctor", "repo doctor --json");
};

/** The findings so far. A check that fails is noted, and does not stop the others. */
class Checkup {
  readonly findings: (Finding & { name: string })[] = [];
  firstFailure: RepoError | undefined;

  constructor(private readonly context: Context) {}

  /** Returns whether the check passed. */
  async check(name: string, look: () => Finding | Promise<Finding>): Promise<boolean> {
    try {
      this.findings.push({ name, status: "ok", ...(await look()) });
      return true;
    } catch (error) {
      throwIfAborted(this.context.signal);
      if (!(error instanceof RepoError)) throw error;
      this.firstFailure ??= error;
      this.findings.push({ name, status: "failed", message: error.message, hint: this.context.advise(error.hint) });
      return false;
    }
  }
}

async function doctor(context: Context): Promise<void> {
  const checkup = new Checkup(context);
  await checkup.check("program", () => ({
    message: `rdm-repo ${VERSION}, Node ${process.versions.node}, ${process.platform}`,
  }));
  if (await checkup.check("config", () => configFile(context))) {
    const server = await context.server();
    if (server) await checkServer(context, checkup, server);
    else await checkup.check("server", () => Promise.reject(noServer()));
  }

  const { findings, firstFailure: failure } = checkup;
  const error = failure && { code: failure.code, message: failure.message, hint: context.advise(failure.hint) };
  const rows = findings.flatMap(({ status, name, message, hint }) => [
    [status, name, message],
    ...(hint ? [["", "", hint]] : []),
  ]);
  context.out.result({ ok: !failure, checks: findings, error }, table(rows));
  if (failure) context.exitCode = exitCodeOf(failure);
}

async function checkServer(context: Context, checkup: Checkup, server: Server): Promise<void> {
  // A diagnosis should show a failure at once, so nothing is retried.
  const client = connect(context, server, { retryDelaysMs: [] });
  let release: ServerRelease | undefined;
  await checkup.check("state", () => stateFolder(client));
  if (await checkup.check("server", () => reach(context, client, server))) {
    await checkup.check("release", async () => {
      release = await client.serverRelease({ refresh: true, signal: context.signal });
      return describeRelease(release, server);
    });
    await checkup.check("token", () => token(context, client, server));
    await checkup.check("rate limit", () => rateLimit(client));
    await checkup.check("clock", () => clock(client));
  }
  await checkup.check("limits", () => limits(client, server, release));
}

function describeRelease(release: ServerRelease | undefined, { practice }: Server): Finding {
  if (release === undefined) {
    const hint = "Everything is tried as on the newest release, so the server may refuse some of it.";
    return { status: "warning", message: "Its answers fit no release of InvenioRDM that is known here.", hint };
  }
  if (practice) return { release, message: `It imitates InvenioRDM ${release}.` };
  if (release === NEWEST_RELEASE) return { release, message: `InvenioRDM ${release} or later` };
  const missing = Object.values(RELEASE_FEATURES).filter(({ since }) => since > release);
  return {
    release,
    message: `InvenioRDM ${release}`,
    hint: `It lacks: ${missing.map(({ name }) => name).join("; ")}.`,
  };
}

async function configFile({ io }: Context): Promise<Finding> {
  const { file, profiles } = await Config.open(io.env);
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  if (mode === undefined) return { message: `${file} (not made yet)` };
  const isOpenToOthers = process.platform !== "win32" && (mode & 0o077) !== 0;
  const holdsTokens = Object.values(profiles).some(({ token }) => token);
  if (!isOpenToOthers || !holdsTokens) return { message: file };
  return { status: "warning", message: `${file} holds tokens and is open to other users.`, hint: "Give it mode 600." };
}

function stateFolder({ stateStore: state }: RepoClient): Finding {
  let nearest = state.dir;
  while (!existsSync(nearest) && nearest !== path.dirname(nearest)) nearest = path.dirname(nearest);
  try {
    // The trailing separator makes this fail on a plain file too.
    accessSync(nearest + path.sep, constants.W_OK);
  } catch (error) {
    throw state.unusable(error);
  }
  return { message: state.dir };
}

async function reach({ signal }: Context, client: RepoClient, server: Server): Promise<Finding> {
  const started = performance.now();
  try {
    await client.records.searchPage({ size: 1, signal });
  } catch (error) {
    if (!(error instanceof RepoError)) throw error;
    error.hint ??= `Check that ${client.url} is the front page of an InvenioRDM server.`;
    // A server that shows nothing to strangers has answered all the same. The token's check says the rest.
    if (error.code !== "no_token" && error.code !== "bad_token") throw error;
  }
  const name = server.practice ? "The practice repository" : client.url;
  return { message: `${name} answered in ${Math.round(performance.now() - started)} ms` };
}

async function token({ io, signal }: Context, client: RepoClient, server: Server): Promise<Finding> {
  if (!server.token) {
    const hint = "Run `repo login`, or set INVENIO_TOKEN.";
    return { status: "warning", message: "There is none, so you can only read what is public.", hint };
  }
  const user = describeUser(await client.me({ signal }));
  if (server.practice) return { message: user };
  const source = io.env.INVENIO_TOKEN?.trim() ? "INVENIO_TOKEN" : `the profile "${server.name}"`;
  return { message: `${user}, from ${source}` };
}

function rateLimit(client: RepoClient): Finding {
  const { limit, remaining } = client.connection();
  if (limit === undefined || remaining === undefined) return { message: "The server reports none." };
  const message = `${Math.max(remaining, 0)} of ${limit} requests left for now`;
  if (remaining >= limit / 10) return { message };
  return { status: "warning", message, hint: "Commands wait by themselves when it runs out." };
}

function clock(client: RepoClient): Finding {
  const seconds = Math.round(client.connection().clockSkewMs / 1000);
  // The server's time comes in whole seconds.
  if (Math.abs(seconds) <= 2) return { message: "No difference from the server's was seen." };
  const message = `${Math.abs(seconds)} s ${seconds > 0 ? "behind" : "ahead of"} the server's`;
  if (Math.abs(seconds) <= TOLERATED_SKEW_S) return { message };
  return { status: "warning", message, hint: "Set this machine's clock: default dates and expiries go by it." };
}

function largeFiles(profile: Profile, release: ServerRelease | undefined): string {
  if (!profile.multipart || featureRefusal("multipart", release)) return "a file goes in one stream, and cannot resume";
  // An instance can switch uploads in parts off, and only an upload would show that.
  return "large files go in parts, unless the server refuses them";
}

function limits({ profile }: RepoClient, { name, practice }: Server, release: ServerRelease | undefined): Finding {
  const { maxFiles, maxStorage, assumed } = quotaOf(profile);
  const parts = [
    `${count(maxFiles, "file")} and ${formatSize(maxStorage)} a record${assumed ? " (assumed)" : ""}`,
    profile.maxRequestSize && `${formatSize(profile.maxRequestSize)} a request`,
    largeFiles(profile, release),
    profile.publisher ? `publisher "${profile.publisher}"` : "no default publisher",
  ];
  const command = name ? `repo profile set ${name}` : "repo profile add";
  const hint = `No server reports its limits. \`${command} --help\` shows how to enter them.`;
  return { message: parts.filter(Boolean).join("; "), hint: assumed && !practice ? hint : undefined };
}
