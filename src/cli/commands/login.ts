import { createInterface } from "node:readline";
import { InputError, throwIfAborted } from "../../sdk/errors.js";
import { serverUrl } from "../../sdk/http/address.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";
import { describeUser, loginProfile, saveLogin, tokenPage } from "../settings/account.js";
import { Config } from "../settings/config.js";
import { namedBy, noServer } from "../settings/server.js";

const LONGEST_TOKEN = 8192;

export const define: Define = (command, context) => {
  command
    .addHelpText(
      "after",
      "\nAsks for the token without showing it, or reads it from standard input.\n" +
        "With --url, --profile names the profile to store it in. The first profile becomes the default.",
    )
    .action(() => login(context));
  examples(
    command,
    "repo login --profile zenodo",
    "repo login --url https://data.example.org --profile work < token.txt",
  );
};

async function login(context: Context): Promise<void> {
  const { out, io } = context;
  const asked = namedBy(context.options, io.env);
  if (context.options.practice) {
    const client = await context.client();
    const { id, email } = await client.me({ signal: context.signal });
    return out.result({ url: client.url, profile: null, default: false, user: { id, email } }, "It needs no login.");
  }
  const config = await Config.open(io.env);
  const { url, name } = asked.url
    ? { url: asked.url, name: context.options.profile ?? sameServer(config, asked.profile, asked.url) }
    : await pickServer(context, config);
  // A name that cannot be used is refused before anyone goes to fetch a token.
  loginProfile(config, url, name);
  const token = await readToken(context, url);
  const saved = await saveLogin(context, { url, token, name });
  const { id, email } = saved.user;
  out.result({ url, profile: saved.name, default: saved.isDefault, user: { id, email } }, [
    `Logged in to ${url} as ${describeUser(saved.user)}.`,
    saved.isDefault
      ? `The token is in the profile "${saved.name}", which is the default.`
      : `The token is in the profile "${saved.name}". \`repo profile use ${saved.name}\` makes it the default.`,
  ]);
  if (io.env.INVENIO_TOKEN?.trim()) out.warn("INVENIO_TOKEN is set, and is used in place of the stored token.");
}

/** `INVENIO_PROFILE`, unless it stands for another server than the one that `--url` names. */
function sameServer(config: Config, name: string | undefined, url: string): string | undefined {
  return name !== undefined && (config.profiles[name]?.url ?? url) === url ? name : undefined;
}

async function pickServer(context: Context, config: Config): Promise<{ url: string; name?: string }> {
  const server = await context.server();
  if (server) return server;
  if (!context.out.interactive) {
    throw Object.assign(noServer(), { hint: "Give --url URL, --profile zenodo or --profile zenodo-sandbox." });
  }
  const answer = await context.out.ask(`Server (${Object.keys(config.profiles).join(", ")} or an address):`);
  const known = config.profiles[answer];
  return known ? { url: known.url, name: answer } : { url: serverUrl(answer) };
}

async function readToken(context: Context, url: string): Promise<string> {
  const { out, io } = context;
  let token = "";
  if (out.interactive && io.stdin.isTTY) {
    out.note(`Make a personal access token at ${tokenPage(url)}`);
    token = await out.ask("Token (not shown):", { hidden: true });
  } else if (!io.stdin.isTTY) {
    token = await firstLine(context);
  }
  if (token) return token;
  throw new InputError("usage", "No token was given.", {
    hint: `Make one at ${tokenPage(url)}, then type it at the prompt or pipe it in: repo login < token.txt`,
  });
}

/** Password managers print the secret first and notes below it. */
async function firstLine({ io, signal }: Context): Promise<string> {
  const lines = createInterface({ input: io.stdin, signal });
  let bytes = 0;
  io.stdin.on("data", (chunk) => {
    bytes += chunk.length;
    if (bytes > LONGEST_TOKEN) lines.close();
  });
  try {
    for await (const line of lines) if (line.trim()) return line.trim();
  } finally {
    io.stdin.destroy();
  }
  throwIfAborted(signal);
  return "";
}
