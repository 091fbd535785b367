import type { Readable } from "node:stream";
import { InputError } from "../../sdk/errors.js";
import { plainText } from "../../sdk/text.js";
import type { Context } from "../context.js";

/** Call it before any request, since a file's content and a JSON document cannot share stdout. */
export function refuseJson({ options }: Context): void {
  if (!options.json) return;
  throw new InputError("usage", "A file's content is printed as it is, so --json does not apply.", {
    hint: "Leave out --json, or download the file into a folder.",
  });
}

/** A terminal would obey control sequences in a stranger's file, so it gets plain text only. */
async function* asPlainText(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder();
  for await (const chunk of chunks) {
    if (chunk.includes(0)) {
      throw new InputError("binary_output", "The file is not text, so it is not printed to a terminal.", {
        hint: "Send it to a file or a program, as in `repo cat RECORD KEY > FILE`.",
      });
    }
    yield Buffer.from(plainText(decoder.decode(chunk, { stream: true })));
  }
}

export function printContent({ io, out }: Context, content: Readable): Promise<void> {
  return out.resultBytes(io.stdout.isTTY ? asPlainText(content) : content);
}
