import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { ApiOptions } from "../../sdk/endpoints/raw.js";
import { InputError, systemCode } from "../../sdk/errors.js";
import type { Context } from "../context.js";

type Body = Pick<ApiOptions, "json" | "body" | "size">;

/** A file larger than this is never a JSON request. */
const LARGEST_JSON = 50e6;
const HINT = "Give JSON itself, @FILE, or @- for standard input. To send text as it is, name its Content-Type with -H.";

function parseJson(text: string): Body {
  try {
    return { json: JSON.parse(text.replace(/^\uFEFF/, "")) };
  } catch (error) {
    throw new InputError("bad_data", `--data is not JSON: ${(error as Error).message}`, { hint: HINT });
  }
}

/** A file that starts like JSON is meant as JSON, so a slip in it is reported. Any other is sent as it is. */
async function bodyOfFile(file: string, takesBytes: boolean): Promise<Body> {
  const { size } = await stat(file);
  if (!takesBytes && size <= LARGEST_JSON) {
    const text = await readFile(file, "utf8");
    if (/^\uFEFF?\s*([[{"]|$)/.test(text)) return parseJson(text);
  }
  return { body: () => createReadStream(file), size };
}

/**
 * Reads `--data` and runs `send` with it. Standard input or a pipe is first copied to a temporary file, because the
 * server needs to be told the length beforehand.
 */
export async function withApiBody<T>(
  context: Context,
  { data, takesBytes }: { data: string | undefined; takesBytes: boolean },
  send: (body: Body) => Promise<T>,
): Promise<T> {
  if (data === undefined) return send({});
  if (!data.startsWith("@")) return send(takesBytes ? { body: data } : parseJson(data));
  const named = data.slice(1);
  let temporary: string | undefined;
  const read = async () => {
    if (named !== "-" && (await stat(named)).isFile()) return bodyOfFile(named, takesBytes);
    temporary = await mkdtemp(path.join(tmpdir(), "rdm-repo-"));
    const copy = path.join(temporary, "body");
    const source = named === "-" ? context.io.stdin : createReadStream(named);
    await pipeline(source, createWriteStream(copy), { signal: context.signal });
    return bodyOfFile(copy, takesBytes);
  };
  try {
    const body = await read().catch((error) => {
      if (error instanceof InputError || context.signal.aborted) throw error;
      throw new InputError("bad_data", `Cannot read ${named} (${systemCode(error)}).`, { hint: HINT });
    });
    return await send(body);
  } finally {
    if (temporary) await rm(temporary, { recursive: true, force: true });
  }
}
