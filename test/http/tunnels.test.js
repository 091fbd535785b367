// The built command line reaches an https server through real proxies on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { runBuilt } from "../support/built.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { stubServer } from "../support/stub.js";

const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(folder(), name));
const tls = () => ({ key: readFileSync(key), cert: readFileSync(cert) });

beforeAll(() => {
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
});

function tunnel(client, port, greeting) {
  const server = net.connect(port, "127.0.0.1", () => client.write(greeting, () => client.pipe(server).pipe(client)));
  for (const socket of [client, server]) socket.on("error", () => {});
}

/** SOCKS5 with a user name and a password (RFC 1928 and 1929), for IPv4 addresses. */
const socksProxy = (tunnels) =>
  net.createServer(async (client) => {
    const answer = async (bytes) => client.write(Buffer.from(bytes)) && (await once(client, "data"))[0];
    await once(client, "data");
    const login = await answer([5, 2]);
    if (!login.includes("p@ss")) return client.end(Buffer.from([1, 1]));
    const port = (await answer([1, 0])).readUInt16BE(8);
    tunnels.push(port);
    tunnel(client, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  });

const httpsProxy = (tunnels) =>
  https.createServer(tls()).on("connect", ({ url }, client) => {
    tunnels.push(Number(url.split(":")[1]));
    tunnel(client, tunnels.at(-1), "HTTP/1.1 200 OK\r\n\r\n");
  });

async function whoamiThrough(makeProxy, variable, start) {
  const stub = await stubServer();
  const server = await startProxy(stub.url, { tls: tls() });
  const tunnels = [];
  const proxy = makeProxy(tunnels).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => Promise.all([server.close(), proxy.close()]));
  const env = {
    ...{ HTTPS_PROXY: "", https_proxy: "", NO_PROXY: "", no_proxy: "", NODE_EXTRA_CA_CERTS: cert },
    [variable]: `${start}127.0.0.1:${proxy.address().port}`,
  };
  const run = await runBuilt(["whoami"], { server: { url: server.url, token: stub.token }, env });
  return { ...run, wentThrough: tunnels.includes(Number(new URL(server.url).port)) };
}

test.each([
  ["HTTPS_PROXY", "socks5://anna:p@ss@", socksProxy],
  ["ALL_PROXY", "socks5h://anna:p%40ss@", socksProxy],
  ["HTTPS_PROXY", "https://", httpsProxy],
])("%s=%sHOST carries the request, with no warning", async (variable, start, makeProxy) => {
  expect(await whoamiThrough(makeProxy, variable, start)).toMatchObject({ code: 0, stderr: "", wentThrough: true });
});

test("a password that a SOCKS5 proxy refuses is not shown", async () => {
  const { code, stderr } = await whoamiThrough(socksProxy, "ALL_PROXY", "socks5://anna:hunter2@");
  expect([code, /Authentication failed/i.test(stderr), stderr.includes("hunter2")]).toEqual([6, true, false]);
});
