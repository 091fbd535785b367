import { isUtf8 } from "node:buffer";
import { buffer as readAll } from "node:stream/consumers";
import type { StreamedApiAnswer } from "../../sdk/endpoints/raw.js";
import { InputError } from "../../sdk/errors.js";
import { redact } from "../../sdk/http/address.js";
import type { Context } from "../context.js";
import { withApiBody } from "../flags/api-body.js";
import { collect } from "../flags/values.js";
import { type Define, examples } from "../program.js";

interface Flags {
  data?: string;
  header?: string[];
  include?: boolean;
  showSecrets?: boolean;
}

/** Whether the path is that of a file's own bytes, which are never JSON to be tidied, whatever they look like. */
function isFileContent(path: string): boolean {
  return /\/(content(\/\d+)?|logo|files-archive|container\/.+)$|^\/?(api\/)?files\//.test(path.replace(/[?#].*/, ""));
}

function parseHeader(header: string): [string, string] {
  const [, name, value] = /^([^:]+):(.*)$/s.exec(header) ?? [];
  if (name === undefined || value === undefined) throw new InputError("bad_header", 'Write a header as "Name: value".');
  return [name.trim(), value.trim()];
}

/** The answer as data if it is JSON, with the tokens of secret links hidden unless they are asked for. */
function readAnswer(text: string, showSecrets = false): { data?: unknown; text: string } {
  const hide = (key: string, value: unknown) =>
    typeof value !== "string" ? value : key === "token" ? "***" : redact(value);
  try {
    const data: unknown = JSON.parse(text, showSecrets ? undefined : hide);
    return { data, text: JSON.stringify(data, null, 2) };
  } catch {
    return { text: showSecrets ? text : redact(text) };
  }
}

/** Asks first where the request publishes or deletes. */
async function confirmIfFinal(context: Context, method: string, path: string): Promise<void> {
  const deletes = method === "DELETE" || (method === "POST" && /request-deletion/.test(path));
  const publishes = method === "POST" && /actions\/(publish|submit-review|accept)/.test(path);
  if (!deletes && !publishes) return;
  await context.confirm(`Send ${method} ${redact(path)}, which may not be undone?`, { needsYes: deletes });
}

async function printAnswer(context: Context, answer: StreamedApiAnswer, isFile: boolean, flags: Flags): Promise<void> {
  const { out, io, options } = context;
  const { status, headers, body } = answer;
  if (flags.include) {
    const shown = Object.entries(headers).filter(([name]) => name !== "set-cookie");
    out.note(redact([`HTTP ${status}`, ...shown.map(([name, value]) => `${name}: ${value}`)].join("\n")));
  }
  const isServersText = !isFile && /^$|^text\/|json|xml|bibtex/.test(headers["content-type"] ?? "");
  if (!isServersText && !options.json && !io.stdout.isTTY) return out.resultBytes(body);

  const bytes = await readAll(body);
  if (isUtf8(bytes)) {
    const { data, text } = readAnswer(bytes.toString(), flags.showSecrets);
    out.result(data ?? { status, text }, text);
  } else if (options.json) {
    out.result({ status, base64: bytes.toString("base64") });
  } else if (io.stdout.isTTY) {
    throw new InputError("usage", "The answer is not text, and would garble the terminal.", {
      hint: "Send it to a file, by adding `> FILE`.",
    });
  } else {
    await out.resultBytes([bytes]);
  }
}

export const define: Define = (command, context) => {
  command
    .argument("<method>", "GET, POST, PUT, PATCH or DELETE")
    .argument("<path>", "a path under /api/, with its query")
    .option(
      "-d, --data <json>",
      "the body: JSON, @FILE, or @- for standard input; a file that is not JSON is sent unchanged",
    )
    .option("-H, --header <header>", 'a header, as "Name: value"; can be repeated', collect)
    .option("-i, --include", "print the status and the headers to stderr")
    .option("--show-secrets", "do not hide secret links and signed addresses in the answer")
    .addHelpText("after", "\nNone of the checks of the other commands apply: what you send is what the server gets.")
    .action(async (verb: string, path: string, flags: Flags) => {
      const method = verb.toUpperCase();
      const headers = Object.fromEntries((flags.header ?? []).map(parseHeader));
      const type = Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1];
      const takesBytes = isFileContent(path) || (type !== undefined && !/json/i.test(type));
      await withApiBody(context, { data: flags.data, takesBytes }, async (body) => {
        const repo = await context.client();
        await confirmIfFinal(context, method, path);
        const answer = await repo.apiStream(method, path, { ...body, headers, signal: context.signal });
        await printAnswer(context, answer, method === "GET" && isFileContent(path), flags);
      });
    });
  examples(
    command,
    "repo api GET /api/me",
    "repo api GET '/api/records?q=tides&size=1'",
    `repo api POST /api/records --data '{"metadata": {"title": "Tide gauge readings"}}'`,
  );
};
