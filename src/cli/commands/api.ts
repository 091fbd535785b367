import { readFile } from "node:fs/promises";
import { text as readAll } from "node:stream/consumers";
import { InputError, redact, systemCode } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { collect } from "../flags/values.js";
import { type Define, examples } from "../program.js";

interface Flags {
  data?: string;
  header?: string[];
  include?: boolean;
  showSecrets?: boolean;
}

async function readBody(context: Context, data: string): Promise<unknown> {
  const file = data.startsWith("@") ? data.slice(1) : undefined;
  try {
    if (file === undefined) return JSON.parse(data);
    return JSON.parse(file === "-" ? await readAll(context.io.stdin) : await readFile(file, "utf8"));
  } catch (error) {
    const what =
      error instanceof SyntaxError
        ? `--data is not JSON: ${error.message}`
        : `Cannot read ${file} (${systemCode(error)}).`;
    throw new InputError("bad_data", what, { hint: "Give JSON itself, @FILE, or @- for standard input." });
  }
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

export const define: Define = (command, context) => {
  command
    .argument("<method>", "GET, POST, PUT, PATCH or DELETE")
    .argument("<path>", "a path under /api/, with its query")
    .option("-d, --data <json>", "the body: JSON, @FILE, or @- for standard input")
    .option("-H, --header <header>", 'a header, as "Name: value"; can be repeated', collect)
    .option("-i, --include", "print the status and the headers to stderr")
    .option("--show-secrets", "do not hide secret links and signed addresses in the answer")
    .addHelpText("after", "\nNone of the checks of the other commands apply: what you send is what the server gets.")
    .action(async (method: string, path: string, flags: Flags) => {
      const headers = Object.fromEntries((flags.header ?? []).map(parseHeader));
      const json = flags.data === undefined ? undefined : await readBody(context, flags.data);
      const repo = await context.client();
      const deletes = /^delete$/i.test(method) || (/^post$/i.test(method) && /request-deletion/.test(path));
      if (deletes || (/^post$/i.test(method) && /actions\/(publish|submit-review|accept)/.test(path))) {
        await context.confirm(`Send ${method.toUpperCase()} ${redact(path)}, which may not be undone?`, {
          needsYes: deletes,
        });
      }
      const answer = await repo.api(method, path, { json, headers, signal: context.signal });
      if (flags.include) {
        const shown = Object.entries(answer.headers).filter(([name]) => name !== "set-cookie");
        context.out.note(
          redact([`HTTP ${answer.status}`, ...shown.map(([name, value]) => `${name}: ${value}`)].join("\n")),
        );
      }
      const { data, text } = readAnswer(answer.text, flags.showSecrets);
      context.out.result(data ?? { status: answer.status, text }, text);
    });
  examples(
    command,
    "repo api GET /api/me",
    "repo api GET '/api/records?q=tides&size=1'",
    `repo api POST /api/records --data '{"metadata": {"title": "Tide gauge readings"}}'`,
  );
};
