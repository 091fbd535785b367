import { accessSync, constants, existsSync, statSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { count, formatSize, quotaOf, type RepoClient, RepoError, throwIfAborted } from "../../sdk/index.js";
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
}

/** Beyond this, "today" and the expiry of links differ noticeably from the server's. */
const TOLERATED_SKEW_S = 120;

export const define: Define = (command, context) => {
  command.addHelpText("after", "\nIt only reads. The exit code is that of the first check that fails.");
  command.action(() => doctor(context));
  examples(command, "repo doctor", "repo doctor --json");
};

async function doctor(context: Context): Promise<void> {
  const checks: (Finding & { name: string })[] = [];
  let failure: RepoError | undefined;
  const check = async (name: string, look: () => Finding | Promise<Finding>): Promise<boolean> => {
    try {
      checks.push({ name, status: "ok", ...(await look()) });
      return true;
    } catch (error) {
      throwIfAborted(context.signal);
      if (!(error instanceof RepoError)) throw error;
      failure ??= error;
      checks.push({ name, status: "failed", message: error.message, hint: error.hint });
      return false;
    }
  };

  await check("program", () => ({
    message: `rdm-repo ${VERSION}, Node ${process.versions.node}, ${process.platform}`,
  }));
  if (await check("config", () => configFile(context))) {
    const server = await context.server();
    if (server) {
      // A diagnosis should show a failure, not outwait it.
      const client = connect(context, server, { retryDelaysMs: [] });
      await check("state", () => stateFolder(client));
      if (await check("server", () => reach(context, client, server))) {
        await check("token", () => token(context, client, server));
        await check("rate limit", () => rateLimit(client));
        await check("clock", () => clock(client));
      }
      await check("limits", () => limits(client, server));
    } else {
      await check("server", () => Promise.reject(noServer()));
    }
  }

  const error = failure && { code: failure.code, message: failure.message, hint: failure.hint };
  const rows = checks.flatMap(({ status, name, message, hint }) => [
    [status, name, message],
    ...(hint ? [["", "", hint]] : []),
  ]);
  context.out.result({ ok: !failure, checks, error }, table(rows));
  if (failure) context.exitCode = exitCodeOf(failure);
}

async function configFile({ io }: Context): Promise<Finding> {
  const { file, profiles } = await Config.open(io.env);
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  if (mode === undefined) return { message: `${file} (not made yet)` };
  const exposed = process.platform !== "win32" && mode & 0o077 && Object.values(profiles).some(({ token }) => token);
  if (!exposed) return { message: file };
  return { status: "warning", message: `${file} holds tokens and is open to other users.`, hint: "Give it mode 600." };
}

function stateFolder({ session: { state } }: RepoClient): Finding {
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
  const request = { url: "/api/records", query: { size: 1 }, signal };
  try {
    await client.session.http.json(request, z.object({ hits: z.object({ hits: z.array(z.unknown()) }) }));
  } catch (error) {
    if (error instanceof RepoError)
      error.hint ??= `Check that ${client.url} is the front page of an InvenioRDM server.`;
    // A server that shows nothing to strangers has answered all the same. The token's check says the rest.
    if (!(error instanceof RepoError && ["no_token", "bad_token"].includes(error.code))) throw error;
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
  return {
    message: `${user}, from ${io.env.INVENIO_TOKEN?.trim() ? "INVENIO_TOKEN" : `the profile "${server.name}"`}`,
  };
}

function rateLimit(client: RepoClient): Finding {
  const { limit, remaining } = client.session.http.rateLimit;
  if (limit === undefined || remaining === undefined) return { message: "The server reports none." };
  const message = `${Math.max(remaining, 0)} of ${limit} requests left for now`;
  if (remaining >= limit / 10) return { message };
  return { status: "warning", message, hint: "Commands wait by themselves when it runs out." };
}

function clock(client: RepoClient): Finding {
  const seconds = Math.round(client.session.http.rateLimit.clockSkewMs / 1000);
  // The server's time comes in whole seconds.
  if (Math.abs(seconds) <= 2) return { message: "No difference from the server's was seen." };
  const message = `${Math.abs(seconds)} s ${seconds > 0 ? "behind" : "ahead of"} the server's`;
  if (Math.abs(seconds) <= TOLERATED_SKEW_S) return { message };
  return { status: "warning", message, hint: "Set this machine's clock: default dates and expiries go by it." };
}

function limits({ profile }: RepoClient, { name, practice }: Server): Finding {
  const { maxFiles, maxStorage, assumed } = quotaOf(profile);
  const facts = [
    `${count(maxFiles, "file")} and ${formatSize(maxStorage)} a record${assumed ? " (assumed)" : ""}`,
    profile.maxRequestSize && `${formatSize(profile.maxRequestSize)} a request`,
    profile.multipart ? "large files go in parts" : "a file goes in one stream, and cannot resume",
    profile.publisher ? `publisher "${profile.publisher}"` : "no default publisher",
  ];
  const hint = `No server reports its limits. \`repo profile ${name ? `set ${name}` : "add"} --help\` shows how to enter them.`;
  return { message: facts.filter(Boolean).join("; "), hint: assumed && !practice ? hint : undefined };
}
