// undici has a SOCKS5 agent too, but it is experimental and prints a warning that says so.
import { SocksClient } from "socks";
// `undici.ts` says why the entry is named by its file.
import { buildConnector } from "undici/index.js";
import { NetworkError } from "../errors.js";
import { type ProxyServer, withoutBrackets } from "./proxy.js";

const USUAL_PORT = 1080;

/** The library's own error holds the proxy's password, so only its message is passed on. */
function socksFailure({ message }: Error, host: string): NetworkError {
  const isRefusal = /authentication|NotAllowed/i.test(message);
  return new NetworkError(isRefusal ? "proxy" : "unreachable", `The proxy did not connect to ${host}: ${message}.`, {
    hint: "Check the proxy's address, user name and password, or list the server in NO_PROXY.",
  });
}

/** Opens TLS connections through a SOCKS5 proxy, which also looks the server's name up. */
export function socksConnector({ url, username, password }: ProxyServer, timeout: number): buildConnector.connector {
  const port = Number(url.port) || USUAL_PORT;
  const proxy = { type: 5, host: withoutBrackets(url.hostname), port, userId: username, password } as const;
  const startTls = buildConnector({ timeout });
  return (options, done) => {
    const destination = { host: options.hostname, port: Number(options.port) || 443 };
    SocksClient.createConnection({ command: "connect", proxy, destination, timeout }).then(
      ({ socket }) => startTls({ ...options, httpSocket: socket }, done),
      (error) => done(socksFailure(error, options.hostname), null),
    );
  };
}
