import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { ApiOptions } from "../../sdk/endpoints/raw.js";
import { InputError, systemCode } from "../../sdk/errors.js";
import { bytesOfStream, Spool } from "../../sdk/transfer/sources/spool.js";
import type { Context } from "../context.js";

type Body = Pick<ApiOptions, "json" | "body" | "size">;

/** A file larger than this is never a JSON request. */
const LARGEST_JSON = 50e6;
const HINT = "Give JSON itself, @FILE, or @- for standard input. To send text as it is, name its Content-Type with -H.";

function parseJson(text: string): Body {
  try {
    return { json: JSON.parse(text) };
  } catch (error) {
    throw new InputError("bad_data", `--data is not JSON: ${(error as Error).message}`, { hint: HINT });
  }
}

/** A file that starts like JSON is meant as JSON, so a slip in it is reported. Any other is sent as it is. */
async function bodyOf(size: number, open: () => AsyncIterable<Uint8Array>, takesBytes: boolean): Promise<Body> {
  if (!takesBytes && size <= LARGEST_JSON) {
    const chunks: Buffer[] = [];
    for await (const chunk of open()) chunks.push(Buffer.from(chunk));
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    if (/^\s*([[{"]|$)/.test(text)) return parseJson(text);
  }
  return { body: open, size };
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
  const spool = new Spool();
  const read = async () => {
    const stats = named === "-" ? undefined : await stat(named);
    if (stats?.isFile()) return bodyOf(stats.size, () => createReadStream(named), takesBytes);
    const source = named === "-" ? context.io.stdin : createReadStream(named);
    const copy = await spool.store("--data", bytesOfStream("--data", source, context.signal));
    return bodyOf(copy.size, () => copy.read(0, copy.size), takesBytes);
  };
  try {
    const body = await read().catch((error) => {
      if (error instanceof InputError || context.signal.aborted) throw error;
      throw new InputError("bad_data", `Cannot read ${named} (${systemCode(error)}).`, { hint: HINT });
    });
    return await send(body);
  } finally {
    await spool.close();
  }
}
