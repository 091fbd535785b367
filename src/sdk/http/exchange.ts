import { option } from "../advice.js";
import { NetworkError, RepoError, systemCode, throwIfAborted } from "../errors.js";
import { listenFreely, sleep } from "./retry.js";
import type { Incoming, Outgoing, Transport } from "./transport.js";

/** A server that has all of a file, or is publishing, may work for minutes in silence. */
const PATIENCE = 5;

/** Movement is seen a write at a time, and a whole megabyte could take a slow line longer than the timeout. */
const SLICE = 128 * 1024;

interface Limits {
  stallMs: number;
  patient: boolean;
  /** How long to listen for an early answer, after a body's first byte. */
  listenMs: number;
  signal: AbortSignal | undefined;
}

const PROXY_LOGIN_HINT =
  "Check the user name and password in HTTPS_PROXY. Only Basic authentication is supported: " +
  "for NTLM or Kerberos, name a local relay such as Px or Cntlm.";

function lineError(error: unknown, url: URL): NetworkError {
  let reason = error;
  while (reason instanceof Error && reason.cause instanceof Error) reason = reason.cause;
  const code = systemCode(reason) ?? (reason instanceof Error ? reason.name : "unknown");
  const proxyStatus = reason instanceof Error && /^Proxy response \((\d+)\)/.exec(reason.message)?.[1];
  if (proxyStatus) {
    const passing = Number(proxyStatus) >= 500;
    return new NetworkError(passing ? "unreachable" : "proxy", `The proxy refused ${url.host} (${proxyStatus}).`, {
      hint: proxyStatus === "407" ? PROXY_LOGIN_HINT : "Check HTTPS_PROXY, or list the server in NO_PROXY.",
    });
  }
  if (/CERT|SSL|TLS|SIGNATURE/.test(code)) {
    return new NetworkError("tls", `The secure connection to ${url.host} failed (${code}).`, {
      hint: "Check the address. If your institution uses its own certificates, name them in NODE_EXTRA_CA_CERTS.",
    });
  }
  const connecting = reason instanceof AggregateError || (reason as NodeJS.ErrnoException)?.syscall === "connect";
  const unsent = connecting || ["ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "UND_ERR_CONNECT_TIMEOUT"].includes(code);
  const hint = "Check the address and your connection (HTTPS_PROXY, if you need a proxy), then run it again.";
  return unsent
    ? new NetworkError("unreachable", `Cannot reach ${url.host} (${code}).`, { hint, params: { systemCode: code } })
    : new NetworkError("connection_lost", `The connection to ${url.host} broke (${code}).`, { hint });
}

/** One request and its answer. It times out on silence only: every chunk, in either direction, restarts the clock. */
export async function exchange(
  transport: Transport,
  request: Omit<Outgoing, "signal">,
  { stallMs, patient, listenMs, signal }: Limits,
): Promise<Incoming> {
  throwIfAborted(signal);
  const controller = new AbortController();
  const abort = () => controller.abort();
  const answerMs = patient ? stallMs * PATIENCE : stallMs;
  let timer: NodeJS.Timeout | undefined;
  let ownFailure: unknown;
  let ended = false;

  const pause = () => clearTimeout(timer);
  const expectWithin = (ms: number) => {
    pause();
    if (ended) return;
    timer = setTimeout(() => {
      const seconds = Math.round(ms / 100) / 10;
      ownFailure = new NetworkError("stalled", `Nothing moved to or from ${request.url.host} for ${seconds} s.`, {
        hint: `Run it again to continue. On a very slow line, raise ${option("timeoutMs")}.`,
        params: { seconds },
      });
      abort();
    }, ms);
  };
  const end = () => {
    ended = true;
    pause();
    signal?.removeEventListener("abort", abort);
    // After an early answer, a transport may just stop asking, which would leave the file open.
    if (typeof body === "object") body.return().catch(() => {});
  };
  const explain = (error: unknown) => {
    throwIfAborted(signal);
    return ownFailure ?? (error instanceof RepoError ? error : lineError(error, request.url));
  };

  // The clock stops while our own side works: a slow disk or a rate limit is no stall.
  async function* sending(chunks: AsyncIterable<Uint8Array>) {
    try {
      pause();
      let listening = listenMs > 0;
      for await (const chunk of chunks) {
        for (let at = 0; at < chunk.length; ) {
          const slice = chunk.subarray(at, at + (listening ? 1 : SLICE));
          at += slice.length;
          expectWithin(stallMs);
          yield slice;
          pause();
          if (listening) await sleep(listenMs, controller.signal);
          listening = false;
        }
      }
    } catch (error) {
      if (!controller.signal.aborted) ownFailure ??= error;
      throw error;
    }
    expectWithin(answerMs);
  }

  async function* receiving(chunks: AsyncIterable<Uint8Array>) {
    try {
      expectWithin(stallMs);
      for await (const chunk of chunks) {
        pause();
        yield chunk;
        expectWithin(stallMs);
      }
    } catch (error) {
      throw explain(error);
    } finally {
      end();
    }
  }

  listenFreely(signal)?.addEventListener("abort", abort);
  const body = typeof request.body === "object" ? sending(request.body) : request.body;
  expectWithin(typeof body === "object" ? stallMs : answerMs);
  try {
    const answer = await transport({ ...request, body, signal: controller.signal });
    pause();
    return { ...answer, body: receiving(answer.body) };
  } catch (error) {
    end();
    throw explain(error);
  }
}

export async function readBytes(body: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function readText(body: AsyncIterable<Uint8Array>): Promise<string> {
  return (await readBytes(body)).toString("utf8");
}
