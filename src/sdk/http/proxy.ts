import { BlockList, isIP } from "node:net";
import { InputError } from "../errors.js";

export interface ProxyServer {
  /** The proxy's address, without a user name or a password. */
  url: URL;
  username?: string;
  password?: string;
}

const SUPPORTED_SCHEMES = ["http:", "https:", "socks:", "socks5:"];

function badProxy(message: string): InputError {
  return new InputError("bad_proxy", message, {
    hint: "Write HTTPS_PROXY like http://user:password@proxy.example.org:3128. It can be an http, https or socks5 proxy.",
  });
}

/** Decodes `%40` and the like. Text that is not validly encoded, such as `100%sure`, was meant as it was typed. */
function decodeIfEncoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Reads a proxy's address as people write it for curl: the scheme is optional, and a password may hold any character.
 * No error repeats the address, since it may hold that password.
 */
export function parseProxy(typed: string): ProxyServer {
  const [, scheme = "http", rest = ""] = /^(?:([a-z][a-z\d+]*):\/\/)?(.*)$/is.exec(typed.trim()) ?? [];
  const hostStart = rest.lastIndexOf("@") + 1;
  // `socks5h` asks the proxy to look the name up, which is what we always do.
  const url = URL.parse(`${scheme.replace(/^socks5h$/i, "socks5")}://${rest.slice(hostStart)}`);
  if (!url?.hostname) throw badProxy("The proxy's address is not one that can be used.");
  if (!SUPPORTED_SCHEMES.includes(url.protocol)) throw badProxy(`A ${scheme} proxy is not supported.`);
  if (/\.pac$|\/wpad\.dat$/i.test(url.pathname)) {
    throw badProxy("The proxy's address is that of a configuration script (PAC), which is not supported.");
  }
  if (hostStart === 0) return { url };
  const [username = "", ...password] = rest.slice(0, hostStart - 1).split(":");
  return { url, username: decodeIfEncoded(username), password: decodeIfEncoded(password.join(":")) };
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** Whether `host` is an IP address within `range`, which is one address or a CIDR block such as `10.0.0.0/8`. */
function isInRange(host: string, range: string): boolean {
  const [address = "", bits] = range.split("/");
  const network = withoutBrackets(address);
  const version = isIP(network);
  if (version === 0 || version !== isIP(host)) return false;
  const allBits = version === 4 ? 32 : 128;
  const prefix = bits === undefined ? allBits : Number.parseInt(bits, 10);
  if (!(prefix >= 0 && prefix <= allBits)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const block = new BlockList();
  block.addSubnet(network, prefix, family);
  return block.check(host, family);
}

/** Whether a `NO_PROXY` list names the server. As in curl, a CIDR block matches only a server named by its IP address. */
export function bypassesProxy(url: URL, noProxy: string): boolean {
  const host = withoutBrackets(url.hostname).replace(/\.$/, "");
  const port = url.port || "443";
  const entries = noProxy.toLowerCase().split(/[\s,;]+/);
  return entries.filter(Boolean).some((entry) => {
    if (entry === "*") return true;
    const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    if (onlyPort !== port) return false;
    if (isIP(host)) return isInRange(host, name);
    const domain = name.replace(/^\*?\./, "").replace(/\.$/, "");
    return host === domain || host.endsWith(`.${domain}`);
  });
}

/** The proxy that a request to `url` goes through, if any. `named` is the client's `proxy` option. */
export function proxyFor(url: URL, named: string | false | undefined, env = process.env): ProxyServer | undefined {
  // Plain http is loopback only, and a proxy would see its token.
  if (url.protocol !== "https:") return undefined;
  const typed = named ?? (env.https_proxy || env.HTTPS_PROXY || env.all_proxy || env.ALL_PROXY);
  if (!typed || bypassesProxy(url, env.no_proxy ?? env.NO_PROXY ?? "")) return undefined;
  return parseProxy(typed);
}
