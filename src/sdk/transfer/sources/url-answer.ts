// Tells whether another site's answer is the file that was asked for, and what the file is called.

import { pipeline } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { parse } from "content-disposition";
import { method } from "../../advice.js";
import type { OpenedBytes } from "../../endpoints/byte-ranges.js";
import { InputError, RepoError } from "../../errors.js";
import { normalKey } from "../../wire/file-keys.js";
import { shownAddress, type UrlInput } from "./inputs.js";
import type { LocalFile } from "./types.js";

const STATUSES_WITH_CONTENT = [200, 203, 206];
const DECODERS = new Map([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const notTheFile = (reason: string) => new InputError("source_refused", reason);

export function assertIsFile(answer: OpenedBytes): void {
  if (STATUSES_WITH_CONTENT.includes(answer.status)) return;
  answer.close();
  throw notTheFile(`It answered with the status ${answer.status}, which does not bring a file.`);
}

export function keyFor({ key, url, isNameless }: UrlInput, { headers }: OpenedBytes): string {
  const offered = isNameless ? parse(headers["content-disposition"] ?? "").parameters.filename : undefined;
  // The site chooses this name, so it must not place the file in a folder.
  const name = normalKey(offered?.split(/[/\\]/).at(-1) ?? "") || key;
  if (name) return name;
  throw new InputError("key_needed", `${shownAddress(url)} does not end in a file's name, and the site gives none.`, {
    hint: `Give it a key of your own, with ${method("files.upload")}.`,
  });
}

function encodingOf({ headers }: OpenedBytes): string {
  return headers["content-encoding"]?.trim().toLowerCase() || "identity";
}

/** Whether the site has compressed the file for the way. Many sites also say so of a file that is itself a `.gz`. */
export function isEncoded(key: string, answer: OpenedBytes): boolean {
  const isGzipFile = /\.(gz|tgz|svgz)$/i.test(key) && encodingOf(answer).endsWith("gzip");
  return encodingOf(answer) !== "identity" && !isGzipFile;
}

/** The bytes of the file itself, from an answer that holds all of it. */
export async function* contentOf(key: string, answer: OpenedBytes): AsyncGenerator<Uint8Array> {
  if (!isEncoded(key, answer)) return yield* answer.body;
  const undecodable = () => notTheFile("It sent the file in an encoding that cannot be undone.");
  const decoder = DECODERS.get(encodingOf(answer))?.();
  if (!decoder) throw undecodable();
  try {
    yield* pipeline(answer.body, decoder, () => {});
  } catch (error) {
    throw error instanceof RepoError ? error : undecodable();
  }
}

/** Download scripts often label any file as HTML, so the first bytes have to agree before it is taken for a page. */
export async function assertNoWebPage(file: LocalFile, { headers }: OpenedBytes): Promise<void> {
  if (!/html/i.test(headers["content-type"] ?? "") || /\.[sx]?html?$/i.test(file.key)) return;
  let head = "";
  for await (const chunk of file.read(0, Math.min(file.size, 1024))) head += Buffer.from(chunk).toString();
  if (/<(!doctype html|html|head|body|script|form|title|meta|h1)\b/i.test(head)) {
    throw notTheFile(`It sent a web page in place of ${file.key}, as a site does that wants you to sign in.`);
  }
}
