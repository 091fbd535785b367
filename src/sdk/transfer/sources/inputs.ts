import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { InputError } from "../../errors.js";
import { normalKey } from "../../wire/file-keys.js";
import { type Stream, wasConsumed } from "./spool.js";
import type { FileInput } from "./types.js";

export interface PathInput {
  kind: "path";
  path: string;
  /** The name to store it under, where that is not its own. */
  key?: string;
}

export interface UrlInput {
  kind: "url";
  url: URL;
  key: string;
  /** Set where the address does not end in a file's name. The name that the site gives then takes the key's place. */
  isNameless?: boolean;
}

/** A `FileInput` whose kind is settled. */
export type ParsedInput =
  | PathInput
  | UrlInput
  | { kind: "bytes"; key: string; bytes: Uint8Array }
  | { kind: "blob"; key: string; blob: Blob }
  | { kind: "stream"; key: string; stream: Stream };

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** An address without its query, which may hold a secret. */
export function shownAddress(url: URL): string {
  return url.origin + url.pathname;
}

function parseAddress(text: string): URL {
  const url = URL.parse(text);
  if (url) return url;
  throw new InputError("bad_url", "One of the addresses to upload is not a valid URL.");
}

/** The last name in an address. A repository's own address for a file has `/content` after the name. */
function keyFromAddress(url: URL): string {
  const name = /\/files\/(.+)\/content$/.exec(url.pathname)?.[1] ?? url.pathname.split("/").at(-1) ?? "";
  try {
    return normalKey(decodeURIComponent(name));
  } catch {
    return name;
  }
}

function parseUrl(url: URL, key?: string): ParsedInput {
  if (url.protocol === "file:") return { kind: "path", path: fileURLToPath(url), key };
  if (!isWebAddress(url.href)) {
    throw new InputError("bad_url", `Files cannot be fetched over ${url.protocol}`, { hint: "Use an https address." });
  }
  if (url.username || url.password) {
    throw new InputError("bad_url", `The address ${shownAddress(url)} holds a user name or a password.`, {
      hint: "Use a signed or a public address, or fetch the file yourself and upload it as a stream.",
    });
  }
  if (key !== undefined) return { kind: "url", key, url };
  const name = keyFromAddress(url);
  const isScriptOrNumber = !name.includes(".") || /\.(php|aspx?|ashx|jsp|cgi)$/i.test(name);
  return { kind: "url", key: name, url, isNameless: isScriptOrNumber };
}

function isStream(data: unknown): data is Stream {
  return typeof data === "object" && data !== null && Symbol.asyncIterator in data;
}

function parseData(key: string, data: unknown): ParsedInput {
  if (data instanceof URL) return parseUrl(data, key);
  if (data instanceof Blob) return { kind: "blob", key, blob: data };
  if (data instanceof ArrayBuffer) return { kind: "bytes", key, bytes: new Uint8Array(data) };
  if (ArrayBuffer.isView(data)) {
    return { kind: "bytes", key, bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
  }
  if (typeof data === "string") {
    if (!isWebAddress(data) || /\s/.test(data)) return { kind: "bytes", key, bytes: Buffer.from(data) };
    throw new InputError("bad_source", `The data for ${key} could be an address to fetch, or the text to store.`, {
      hint: "Write `new URL(address)` to fetch it, or `Buffer.from(text)` to store the text.",
    });
  }
  if (!isStream(data)) {
    throw new InputError("bad_source", `The data for ${key} is not text, bytes, a Blob, a stream or a URL.`);
  }
  if (wasConsumed(data)) {
    throw new InputError("bad_source", `The stream for ${key} has been read already.`, { hint: "Open it again." });
  }
  return { kind: "stream", key, stream: data };
}

function parseInput(input: FileInput): ParsedInput {
  if (typeof input === "string")
    return isWebAddress(input) ? parseUrl(parseAddress(input)) : { kind: "path", path: input };
  if (input instanceof URL) return parseUrl(input);
  const { key, path, data }: { key?: unknown; path?: unknown; data?: unknown } = input ?? {};
  const hasOneSource = (path === undefined) !== (data === undefined);
  if (typeof key !== "string" || !hasOneSource || (path !== undefined && typeof path !== "string")) {
    throw new InputError("bad_source", "A file to upload is a path, a URL, `{ key, path }` or `{ key, data }`.");
  }
  if (path === undefined) return parseData(normalKey(key), data);
  return isWebAddress(path)
    ? parseUrl(parseAddress(path), normalKey(key))
    : { kind: "path", path, key: normalKey(key) };
}

/** Settles what each input is, and refuses what is none of the kinds. It reads nothing. */
export function parseInputs(inputs: readonly FileInput[]): ParsedInput[] {
  const parsed = inputs.map(parseInput);
  const streams = parsed.flatMap((input) => (input.kind === "stream" ? [input.stream] : []));
  if (new Set(streams).size < streams.length) {
    throw new InputError("bad_source", "One stream is given for two files, but can be read only once.");
  }
  // A stream that fails while it waits for its turn would end the process. Its error is met when it is read.
  for (const stream of streams) if (stream instanceof Readable) stream.on("error", () => {});
  return parsed;
}

/**
 * What identifies these inputs from one run to the next: the paths as given, and the addresses without their queries.
 * Data in memory and streams have no such name. Call it before any other work, so that a bad input fails early.
 */
export function namesOfInputs(inputs: readonly FileInput[]): { paths: string[]; addresses: string[] } {
  const parsed = parseInputs(inputs);
  return {
    paths: parsed.flatMap((input) => (input.kind === "path" ? [input.path] : [])),
    addresses: parsed.flatMap((input) => (input.kind === "url" ? [shownAddress(input.url)] : [])),
  };
}
