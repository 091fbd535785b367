import { isIP } from "node:net";
import type { Readable } from "node:stream";
// This is the package's own entry. Under the bare name, Bun gives a stand-in whose dispatchers cannot send.
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici/index.js";
import { type ProxyServer, withoutBrackets } from "./proxy.js";
import type { Transport } from "./transport.js";

const CONNECTION_SETTINGS = {
  // gunicorn closes an idle connection after 2 s and does not say so. A request that meets that is lost.
  keepAliveTimeout: 1500,
  // `exchange` watches for silence, so undici's own limits on a whole request are off.
  headersTimeout: 0,
  bodyTimeout: 0,
};

// Where a name has both IPv4 and IPv6 addresses, Node gives each only 250 ms, which is too little for a distant server.
const CONNECT_SETTINGS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500, timeout: 20_000 };

/** The connections to an http or https proxy. TLS allows no IP address as a server's name, which undici would send. */
function connectionsToProxy(origin: URL): Dispatcher {
  const connector = buildConnector(CONNECT_SETTINGS);
  const isAddress = isIP(withoutBrackets(origin.hostname)) !== 0;
  const connect: typeof connector = (options, done) =>
    connector(isAddress ? { ...options, servername: undefined } : options, done);
  return new Pool(origin, { connect });
}

async function makeDispatcher(proxy: ProxyServer | undefined): Promise<Dispatcher> {
  if (!proxy) return new Agent({ ...CONNECTION_SETTINGS, connect: CONNECT_SETTINGS });
  if (proxy.url.protocol.startsWith("socks")) {
    const { socksConnector } = await import("./socks.js");
    return new Agent({ ...CONNECTION_SETTINGS, connect: socksConnector(proxy, CONNECT_SETTINGS.timeout) });
  }
  const { url, username, password = "" } = proxy;
  const token =
    username === undefined ? undefined : `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  return new ProxyAgent({ ...CONNECTION_SETTINGS, uri: url.href, token, clientFactory: connectionsToProxy });
}

/** A transport that keeps its connections open, and goes through this proxy or through none. */
export async function transportThrough(proxy: ProxyServer | undefined): Promise<Transport> {
  const dispatcher = await makeDispatcher(proxy);
  return async ({ url, body, ...rest }) => {
    const address = { origin: url.origin, path: url.pathname + url.search };
    // undici takes an async iterable, and with no stream in between it reads only as fast as it sends.
    const answer = await dispatcher.request({ ...rest, ...address, body: body as Readable | string | undefined });
    const headers = Object.entries(answer.headers).map(([name, value]) => [name, value?.toString()]);
    return { status: answer.statusCode, headers: Object.fromEntries(headers), body: answer.body };
  };
}
