// For `node --import`: writes the process's peak memory, its CPU seconds and the bytes that it gave to MD5 into $BENCH_PROBE.
import crypto from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";

let hashed = 0;
const { createHash } = crypto;
crypto.createHash = (algorithm, options) => {
  const hash = createHash(algorithm, options);
  if (algorithm !== "md5") return hash;
  const update = hash.update.bind(hash);
  hash.update = (data, encoding) => {
    hashed += Buffer.byteLength(data);
    return update(data, encoding);
  };
  return hash;
};
syncBuiltinESMExports();

process.on("exit", () => {
  // Not `resourceUsage().maxRSS`, which on Linux starts from the size of the parent.
  const peak = 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
  const { user, system } = process.cpuUsage();
  writeFileSync(process.env.BENCH_PROBE, JSON.stringify({ peak, hashed, cpu: (user + system) / 1e6 }));
});
