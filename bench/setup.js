// What the benchmark needs before its first row: the test server, a build, the peers and a certificate.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { processorTimes, spentSince } from "./processor.js";
import { SERVER_HOME } from "./storage.js";

const PROJECT = path.join(import.meta.dirname, "..");
const REQUIREMENTS = path.join(import.meta.dirname, "requirements.txt");

/** Runs a program to its end, and gives its output, the `seconds` that it took, and the processor time `spent` meanwhile. */
export async function timed(program, args, options) {
  const before = processorTimes();
  const started = performance.now();
  try {
    const output = await promisify(execFile)(program, args, { maxBuffer: 2 ** 28, ...options });
    return { ...output, seconds: (performance.now() - started) / 1000, spent: spentSince(before) };
  } catch (error) {
    // Its own message repeats the arguments, and one of nrp-cmd's is the token.
    throw new Error(`${path.basename(program)} failed (${error.code}):\n${error.stderr}${error.stdout}`.slice(0, 4000));
  }
}

/** Starts InvenioRDM `14`, or `nginx` in front of it, unless it runs already. `stop` stops only what was started. */
export async function startServer(name) {
  const invenio = (verb) => timed(path.join(PROJECT, "test", "invenio", "invenio"), [verb, name]);
  const wasRunning = await invenio("running").then(Boolean, () => false);
  if (!wasRunning) await invenio("up");
  const { stdout } = await invenio("env");
  const env = Object.fromEntries([...stdout.matchAll(/INVENIO_(\w+)=(\S*)/g)].map(([, key, value]) => [key, value]));
  return {
    urls: { disk: env.URL, s3: env.S3_URL },
    tokens: { owner: env.TOKEN_OWNER, colleague: env.TOKEN_COLLEAGUE },
    stop: () => wasRunning || invenio("down"),
  };
}

/** The folder of the peers' programs. They stay in the temporary folder for the next run. */
export async function installPeers() {
  const pins = createHash("sha256").update(readFileSync(REQUIREMENTS)).digest("hex").slice(0, 8);
  const bin = path.join(tmpdir(), `rdm-repo-bench-peers-${pins}`, "bin");
  if (!existsSync(path.join(bin, "nrp-cmd"))) {
    console.error("Installing the peers.");
    // nrp-cmd needs Python 3.12 or later, which the test server brings.
    await timed(path.join(SERVER_HOME, "env", "bin", "python3"), ["-m", "venv", "--clear", path.dirname(bin)]);
    await timed(path.join(bin, "pip"), ["install", "--quiet", "--requirement", REQUIREMENTS]);
  }
  return bin;
}

export async function peerVersions() {
  const curl = (await timed("curl", ["--version"])).stdout.split(" ", 2).join(" ");
  return [curl, ...readFileSync(REQUIREMENTS, "utf8").trim().split("\n")].join(", ").replaceAll("==", " ");
}

/** Builds the product into a new folder under node_modules, where it finds its dependencies and leaves `dist` alone. */
export async function build() {
  const cache = path.join(PROJECT, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const dir = mkdtempSync(path.join(cache, "bench-"));
  await timed(path.join(PROJECT, "node_modules", ".bin", "tsup"), ["--silent", "--out-dir", dir], { cwd: PROJECT });
  writeFileSync(path.join(dir, "package.json"), '{"type":"module"}');
  return path.join(dir, "bin.js");
}

/** A certificate for the proxy, and the environment in which every tool trusts it. */
export async function makeCertificate(dir) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(dir, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
  await timed("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  const names = ["NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"];
  return {
    tls: { key: readFileSync(key), cert: readFileSync(cert) },
    trust: Object.fromEntries(names.map((name) => [name, cert])),
  };
}
