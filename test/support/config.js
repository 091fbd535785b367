import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

/** The current test's config file. */
export function configFile() {
  return path.join(process.env.XDG_CONFIG_HOME, "rdm-repo", "config.json");
}

/** Writes it: an object as JSON, anything else as it is. */
export function writeConfig(content) {
  mkdirSync(path.dirname(configFile()), { recursive: true });
  const raw = typeof content === "string" || Buffer.isBuffer(content);
  writeFileSync(configFile(), raw ? content : JSON.stringify({ format: 1, ...content }));
}

export function savedConfig() {
  return JSON.parse(readFileSync(configFile(), "utf8"));
}
