import { Readable } from "node:stream";
import * as z from "zod";
import { VERSION } from "../../version.js";
import { option } from "../advice.js";
import { callback, number, text } from "../arguments.js";
import { AbortedError, AuthError, InputError, NetworkError, RepoError } from "../errors.js";
import { assertSecure, isSigned, redact, serverUrl } from "./address.js";
import { exchange, readBytes, readText } from "./exchange.js";
import { blockedError, failureOf, isWebPage } from "./failure.js";
import type { Notice } from "./notice.js";
import type { RateLimit } from "./rate-limit.js";
import { Retrier, RetryOptions } from "./retrier.js";
import { sleep } from "./retry.js";
import { Scheduler } from "./scheduler.js";
import { fetchTransport, type Incoming, type Transport, undiciTransport } from "./transport.js";

/** One finished request. `url` has its secrets hidden; `status` is missing where no answer came. */
export interface RequestLog {
  method: string;
  url: string;
  status?: number;
  ms: number;
}

export const HttpOptions = z.object({
  ...RetryOptions.shape,
  /** The server's address. It must be https, except on loopback. */
  url: text,
  /** A personal access token. It is sent to the server's own origin only. */
  token: text.optional(),
  /** The token of a secret link, which opens one record's restricted files or drafts. */
  linkToken: text.optional(),
  /** Sent as `Accept-Language`, such as `pt-BR`. */
  locale: text.optional(),
  /** Carries every request in undici's place, for tests. */
  fetch: callback<typeof globalThis.fetch>().optional(),
  /** A proxy for https, or `false` for none. Default: `HTTPS_PROXY` or `ALL_PROXY`, less the hosts in `NO_PROXY`. */
  proxy: z.union([text, z.literal(false)], "a string or false").optional(),
  /** How long nothing may move before a request counts as stalled. Default: 60,000. */
  timeoutMs: number.optional(),
  onNotice: callback<(notice: Notice) => void>().optional(),
  onRequest: callback<(request: RequestLog) => void>().optional(),
});
export type HttpOptions = z.infer<typeof HttpOptions>;

export interface Answer extends Incoming {
  /** The address that answered, after any redirects. */
  url: string;
}

export interface HttpRequest {
  /** Default: GET. */
  method?: string;
  /** A link from an answer, or a path such as `/api/me`. */
  url: string;
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  json?: unknown;
  /**
   * Opens the bytes to send, afresh for each attempt. Give their `content-length` among the headers.
   * A chunk may be overwritten once the next is asked for.
   */
  body?(): AsyncIterable<Uint8Array>;
  /** Whether a repeat does no harm, so that a failure is retried. Default: for GET and HEAD. */
  repeatable?: boolean;
  /** For an address that is not the repository's: it is used exactly as given, and no token goes with it. */
  anonymous?: boolean;
  /** The answer may be anything, as a file's content may. Otherwise a web page is a failure, whatever its status. */
  anyContent?: boolean;
  /** With `false`, a redirect is returned as the answer. */
  followRedirects?: boolean;
  /**
   * Runs right before each time that the request is sent, after any wait for the rate limit. It may send requests of
   * its own, and it stops this one by throwing.
   */
  beforeAttempt?(): Promise<void>;
  signal?: AbortSignal;
}

// The first type alone is a 406 on a published record's files; the second alone gives Zenodo's old shape.
const ACCEPT = "application/vnd.inveniordm.v1+json, application/json;q=0.9";
const USER_AGENT = `rdm-repo/${VERSION} node/${process.versions.node}`;
const ME = "/api/me";
const MAX_REDIRECTS = 10;
/** A request outlasts at least this many 429s, and more for as long as it would outlast an outage. */
const MAX_RATE_LIMIT_WAITS = 10;
const FOREIGN_LIMIT_WAIT_MS = 10_000;
/** A body up to this size leaves in one go. */
const BUFFERED_BODY = 64 * 1024;
/** How long to listen for an early answer, by how often in a row the connection has broken under the body. */
const LISTEN_MS = [0, 200, 500, 1500];

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** What a client shares with the clients that are derived from it. */
interface SharedParts {
  transport: Transport;
  scheduler: Scheduler;
  retrier: Retrier;
}

function sharedPartsFor(options: HttpOptions): SharedParts {
  const notify = (notice: Notice) => options.onNotice?.(notice);
  return {
    transport: options.fetch ? fetchTransport(options.fetch) : undiciTransport(options.proxy),
    scheduler: new Scheduler(notify),
    retrier: new Retrier(options, notify),
  };
}

/** The one request path: auth, redirects, timeouts, retries, the rate limit and typed errors. */
export class Http {
  readonly url: string;
  /** The same object for this client and for all that are derived from it. */
  readonly scheduler: Scheduler;
  readonly rateLimit: RateLimit;
  readonly retryDelaysMs: readonly number[];
  readonly timeoutMs: number;
  readonly #options: HttpOptions;
  readonly #shared: SharedParts;
  readonly #origin: string;
  /** For each path, how often in a row the connection broke under a large body. */
  readonly #breaks = new Map<string, number>();
  #tokenAccepted = false;

  constructor(options: HttpOptions, shared = sharedPartsFor(options)) {
    const token = options.token?.trim() || undefined;
    if (token && !/^[\x21-\x7e]+$/.test(token)) {
      throw new AuthError("bad_token", "The token holds a space or a character that no token has.", {
        hint: "Copy it again from the server's settings page.",
      });
    }
    this.url = serverUrl(options.url);
    this.retryDelaysMs = shared.retrier.delaysMs;
    this.scheduler = shared.scheduler;
    this.rateLimit = shared.scheduler.rateLimit;
    this.timeoutMs = options.timeoutMs ?? 60_000;
    this.#origin = new URL(this.url).origin;
    this.#options = { ...options, token };
    this.#shared = shared;
  }

  /** The tokens that this client sends. */
  get secrets(): (string | undefined)[] {
    return [this.#options.token, this.#options.linkToken];
  }

  /** The longest that the caller wants to wait after a failure. */
  get longestWaitMs(): number {
    return Math.max(this.#shared.retrier.outageMs, ...this.retryDelaysMs);
  }

  get hasToken(): boolean {
    return this.#options.token !== undefined;
  }

  /** The same server, entered through a secret link. */
  withLinkToken(linkToken: string): Http {
    return new Http({ ...this.#options, linkToken }, this.#shared);
  }

  /** Sends a request and returns an answer below 400, whose body the caller must read. Only a 429 is repeated. */
  async open(request: HttpRequest): Promise<Answer> {
    const place = this.#shared.scheduler.nextPlace();
    let url = this.#resolve(request);
    let current = request;
    for (let redirects = 0; ; redirects++) {
      const answer = await this.#sendWithinRateLimit(url, current, place);
      const { status, headers } = answer;
      const isRedirect = REDIRECT_STATUSES.includes(status) && request.followRedirects !== false;
      const location = isRedirect ? headers.location : undefined;
      if (status < 400 && location === undefined) return this.#unlessWebPage({ ...answer, url: url.href }, request);
      const text = await readText(answer.body).catch(() => "");
      if (location === undefined) throw await this.#failure(answer, text, url, current);

      const next = URL.parse(location, url.href);
      // A write that is moved elsewhere, or turned into a read, would look done without being done.
      const isSafeToFollow = isRead(current) || status === 303 || (status >= 307 && next?.origin === url.origin);
      if (!next || !isSafeToFollow || redirects >= MAX_REDIRECTS) {
        throw new NetworkError("redirected", `${describe(url, current)} was redirected to ${next?.origin}.`, {
          status,
          hint: "If the server has moved, use its new address.",
        });
      }
      if (status === 303) current = { url: location, anonymous: request.anonymous, signal: request.signal };
      url = next;
    }
  }

  /** Reads a whole answer as text, with retries where the request is repeatable. */
  text(request: HttpRequest): Promise<{ status: number; headers: Incoming["headers"]; text: string }> {
    return this.#repeatIfSafe(request, async () => {
      const { status, headers, body } = await this.open(request);
      return { status, headers, text: await readText(body) };
    });
  }

  /** Reads an answer as JSON of the given shape, with retries where the request is repeatable. */
  json<T>(request: HttpRequest, schema: z.ZodType<T>): Promise<T> {
    return this.#repeatIfSafe(request, async () => {
      const { text } = await this.text({ ...request, repeatable: false });
      return this.parse(text, schema, request);
    });
  }

  /** Checks the text of an answer to `request` against its shape. */
  parse<T>(text: string, schema: z.ZodType<T>, request: HttpRequest): T {
    let fault = "not_json";
    let reason = "is not JSON";
    try {
      const parsed = schema.safeParse(JSON.parse(text));
      if (parsed.success) return parsed.data;
      fault = "shape";
      reason = `has an unexpected \`${parsed.error.issues[0]?.path.join(".") || "shape"}\``;
    } catch {}
    throw this.#badAnswer(request, fault, reason);
  }

  /**
   * Calls `attempt` again after each passing failure of the line or the server, until the retries run out.
   * They start over whenever `progress` has risen since the failure before.
   */
  retry<T>(
    attempt: (lastFailure?: NetworkError) => Promise<T>,
    signal?: AbortSignal,
    progress: () => number = () => 0,
  ): Promise<T> {
    return this.#shared.retrier.run(attempt, signal, progress);
  }

  /**
   * Does something that must not happen twice. A failure may have come after the server acted, so `look` is asked
   * before each repeat: it returns the result if the thing was done, and `undefined` if not.
   */
  once<T>(act: () => Promise<T>, look: () => Promise<T | undefined>, signal?: AbortSignal): Promise<T> {
    let mayBeDone = false;
    return this.retry(async (lastFailure) => {
      mayBeDone ||= lastFailure !== undefined && lastFailure.code !== "unreachable";
      const found = mayBeDone ? await look() : undefined;
      return found === undefined ? act() : found;
    }, signal);
  }

  /** A firewall that drops a request often says so in a page with the status 200. */
  async #unlessWebPage(answer: Answer, request: HttpRequest): Promise<Answer> {
    if (request.anyContent || /json/.test(answer.headers["content-type"] ?? "")) return answer;
    const bytes = await readBytes(answer.body);
    const text = redact(bytes.toString("utf8"), this.secrets);
    if (!isWebPage(answer.headers, text)) return { ...answer, body: Readable.from([bytes]) };
    // If the server answers nothing else either, this is a maintenance page, which is waited out.
    const isOnlyThisBlocked = request.url !== ME && (await this.answers(request.signal));
    if (isOnlyThisBlocked) throw blockedError(answer.status, text, describe(this.#resolve(request), request));
    throw this.#badAnswer(request, "not_json", "is a web page");
  }

  /** Whether the server itself answers one small request now. A refusal is an answer too. */
  answers(signal: AbortSignal | undefined): Promise<boolean> {
    return this.text({ url: ME, repeatable: false, signal }).then(
      () => true,
      (error) => error instanceof RepoError && error.status !== undefined && error.status < 500,
    );
  }

  #badAnswer(request: HttpRequest, fault: string, reason: string): NetworkError {
    return new NetworkError("bad_answer", `The answer to ${describe(this.#resolve(request), request)} ${reason}.`, {
      hint: `Check that ${this.url} is an InvenioRDM server, and that no login page stands before it.`,
      params: { fault },
    });
  }

  #repeatIfSafe<T>(request: HttpRequest, attempt: () => Promise<T>): Promise<T> {
    return (request.repeatable ?? isRead(request)) ? this.retry(attempt, request.signal) : attempt();
  }

  #resolve(request: HttpRequest): URL {
    let url = URL.parse(request.url.startsWith("/") ? this.url + request.url : request.url);
    if (!url) throw new InputError("bad_url", `${redact(request.url)} is not an address.`);
    // Links name the server's configured address, which a tunnel or an alias does not share.
    const isApiLink =
      !request.anonymous && !isSigned(url) && (this.#origin + url.pathname).startsWith(`${this.url}/api/`);
    if (isApiLink && url.origin !== this.#origin) {
      url = new URL(this.#origin + url.pathname + url.search);
    }
    for (const [name, value] of Object.entries(request.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  /** Whether the request goes to the repository as our user, and so carries the token and counts against the limit. */
  #isOwn(url: URL, request: HttpRequest): boolean {
    return url.origin === this.#origin && !isSigned(url) && !request.anonymous;
  }

  /** Sends a request when its turn comes, and again after each 429, which the server gives without acting. */
  async #sendWithinRateLimit(url: URL, request: HttpRequest, place: number): Promise<Incoming> {
    assertSecure(url);
    const { scheduler, retrier } = this.#shared;
    const { signal, beforeAttempt } = request;
    const isOwn = this.#isOwn(url, request);
    // The requests of `beforeAttempt` come behind this one in the queue, so it must not hold them up.
    const lastsLong = request.body !== undefined || beforeAttempt !== undefined;
    const giveUpAt = Date.now() + retrier.outageMs;
    for (let refusals = 0; ; refusals++) {
      const turn = isOwn ? await scheduler.turn({ place, lastsLong, signal }) : undefined;
      let answer: Incoming | undefined;
      try {
        await beforeAttempt?.();
        answer = await this.#send(url, request);
      } finally {
        turn?.finish(answer);
      }
      const isFromRepository = isOwn && answer.status < 500 && /json/.test(answer.headers["content-type"] ?? "");
      if (isFromRepository) retrier.noteGoodAnswer();
      const hasWaitedEnough = refusals >= MAX_RATE_LIMIT_WAITS && Date.now() >= giveUpAt;
      if (answer.status !== 429 || hasWaitedEnough) return answer;
      await readText(answer.body).catch(() => "");
      // Another host's limit is no reason to pause the repository's queue.
      if (!isOwn) await sleep(this.rateLimit.retryAfterMs(answer.headers) || FOREIGN_LIMIT_WAIT_MS, signal);
    }
  }

  async #send(target: URL, request: HttpRequest): Promise<Incoming> {
    const { token, linkToken, locale, onRequest } = this.#options;
    const { method = "GET", signal } = request;
    const url = new URL(target);
    const headers: Record<string, string> = { "user-agent": USER_AGENT, accept: request.anonymous ? "*/*" : ACCEPT };
    if (locale) headers["accept-language"] = locale;
    if (request.json !== undefined) headers["content-type"] = "application/json";
    Object.assign(headers, request.headers);
    if (this.#isOwn(url, request)) {
      if (token) headers.authorization = `Bearer ${token}`;
      if (linkToken) url.searchParams.set("token", linkToken);
    }
    const body = request.json === undefined ? request.body?.() : JSON.stringify(request.json);
    const started = performance.now();
    let answer: Incoming | undefined;
    // A server that refuses a body, as with a 413, may hang up so fast that the answer is lost. The next try waits for it.
    const breaks = this.#breaks.get(url.pathname) ?? 0;
    try {
      const limits = { stallMs: this.timeoutMs, patient: !isRead(request), listenMs: LISTEN_MS[breaks] ?? 0, signal };
      answer = await exchange(this.#shared.transport, { method, url, headers, body }, limits);
      if (answer.status < 400) this.#breaks.delete(url.pathname);
      return answer;
    } catch (error) {
      const broke = error instanceof NetworkError && error.code === "connection_lost";
      if (broke && Number(headers["content-length"]) > BUFFERED_BODY) {
        this.#breaks.set(url.pathname, Math.min(breaks + 1, LISTEN_MS.length - 1));
      }
      throw error;
    } finally {
      // Another site's query can hold a secret under any name.
      const logged = url.origin === this.#origin && !request.anonymous ? url.href : url.origin + url.pathname;
      onRequest?.({ method, url: redact(logged, [token]), status: answer?.status, ms: performance.now() - started });
    }
  }

  /** The server takes a wrong token for no token, so only "who am I" tells it from a missing right. */
  async #failure({ status, headers }: Incoming, text: string, url: URL, request: HttpRequest): Promise<Error> {
    const { token, linkToken } = this.#options;
    const [said, what] = [redact(text, this.secrets), describe(url, request)];
    const error = failureOf(status, said, what, this.rateLimit.retryAfterMs(headers));
    if (request.anonymous) return error;
    if (error instanceof AuthError && isWebPage(headers, said)) return blockedError(status, said, what);
    if (isSigned(url) && (error instanceof AuthError || error.params?.s3Code === "ExpiredToken")) {
      const hint = "Run it again, which asks the server for a fresh address.";
      const message = `The file store refused a signed address: ${error.message}`;
      return new NetworkError("link_expired", message, { hint, params: error.params });
    }
    if (!(error instanceof AuthError) || url.origin !== this.#origin || linkToken) return error;
    const tokenPage = `${this.url}/account/settings/applications/`;
    const details = {
      status,
      hint: `Make a token at ${tokenPage}, and give it with ${option("token")}.`,
      params: { tokenPage },
    };
    if (!token) return new AuthError("no_token", `${this.url} needs a token for this.`, details);
    if (request.url === ME) return new AuthError("bad_token", `${this.url} does not accept the token.`, details);
    try {
      if (!this.#tokenAccepted) await this.text({ url: ME, signal: request.signal });
    } catch (failure) {
      return failure instanceof AuthError || failure instanceof AbortedError ? failure : error;
    }
    this.#tokenAccepted = true;
    error.hint = "The token is good, but its user lacks this right. Ask the owner to share it with you.";
    return error;
  }
}

function isRead({ method = "GET" }: HttpRequest): boolean {
  return method === "GET" || method === "HEAD";
}

function describe(url: URL, { method = "GET" }: HttpRequest): string {
  return `${method} ${url.pathname}`;
}
