import type { Http, HttpRequest } from "../http/http.js";
import { eitherSignal } from "../http/retry.js";
import type { Incoming } from "../http/transport.js";

export interface ByteRange {
  start: number;
  /** One past the last byte. Without it, the range goes to the end of the file. */
  end?: number;
}

export interface OpenedBytes extends Incoming {
  /** The address that answered, after any redirect. */
  url: string;
  /** Whether the server honoured the range. If not, the body is the whole file. */
  partial: boolean;
  /** Where in the file the body starts. */
  start: number;
  /** The size of the whole file, where the server tells it. */
  total: number | undefined;
  /** Drops the connection, unless the body was read to its end. Call it in a `finally`. */
  close(): void;
}

/** Asks for a file's bytes as they are stored, or for a range of them. It is not repeated on failure. */
export async function openBytes(http: Http, request: HttpRequest, range?: ByteRange): Promise<OpenedBytes> {
  const headers: Record<string, string> = { accept: "*/*", "accept-encoding": "identity", ...request.headers };
  if (range) headers.range = `bytes=${range.start}-${range.end === undefined ? "" : range.end - 1}`;
  const closed = new AbortController();
  const signal = eitherSignal(closed.signal, request.signal);
  const answer = await http.open({ ...request, headers, anyContent: true, signal });
  const [, first, whole] = /^bytes (\d+)-\d+\/(\d+|\*)$/.exec(answer.headers["content-range"] ?? "") ?? [];
  // InvenioRDM 12 sends the range that was asked for, but with the status 200.
  const partial = answer.status === 206 || first !== undefined;
  const total = Number(partial ? whole : answer.headers["content-length"]);
  return {
    ...answer,
    partial,
    start: partial ? Number(first) : 0,
    total: Number.isSafeInteger(total) ? total : undefined,
    close: () => closed.abort(),
  };
}
