// npm's `prepare`: builds `dist`, after `npm ci`, before `npm pack`, and for an install from a git URL.
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";

const { env } = process;
const LOCALLY = ["--global=false", "--location=project", "--ignore-scripts", "--no-audit", "--no-fund"];

// Standard output stays clean for `npm pack --json`.
const npm = (...args) => execFileSync(process.execPath, [env.npm_execpath, ...args], { stdio: ["ignore", 2, 2] });

/**
 * For `npm install --global GIT_URL`, npm prepares its temporary clone with a second `npm install`, which inherits
 * `--global`. So that one installs no build tools, and puts a link to the clone in place of the half-unpacked package.
 * This finds that link, which would dangle once the clone is gone.
 */
function linkToTemporaryClone() {
  // npm marks that second install with this variable.
  if (!env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return undefined;
  const lib = process.platform === "win32" ? "" : "lib";
  const place = path.join(env.npm_config_global_prefix, lib, "node_modules", env.npm_package_name);
  const isLink = existsSync(place) && lstatSync(place).isSymbolicLink();
  return isLink && realpathSync(place) === realpathSync(".") ? place : undefined;
}

/** Gives the first install its folder back, which spares the user a warning for each file that it still unpacks. */
function removeLink(place) {
  const parent = path.dirname(place);
  const setAside = readdirSync(parent).find((name) => name.startsWith(`.${path.basename(place)}-`));
  unlinkSync(place);
  try {
    renameSync(path.join(parent, setAside), place);
  } catch {
    mkdirSync(place, { recursive: true });
  }
}

/** Puts a whole copy at `place` by renaming, since the first install may still be unpacking dependencies there. */
function restorePackage(place) {
  const work = mkdtempSync(path.join(path.dirname(place), ".staging-"));
  const copy = path.join(work, "copy");
  try {
    cpSync("dist", path.join(copy, "dist"), { recursive: true });
    // The inherited `--include=dev` would beat `--omit=dev`. npm writes the true manifest over this one.
    const manifest = { ...JSON.parse(readFileSync("package.json", "utf8")), devDependencies: undefined };
    writeFileSync(path.join(copy, "package.json"), JSON.stringify(manifest));
    npm("install", "--no-package-lock", "--prefix", copy, ...LOCALLY);
    renameSync(place, path.join(work, "partial"));
    renameSync(copy, place);
  } finally {
    rmSync(work, { recursive: true, force: true, maxRetries: 5 });
  }
}

const place = linkToTemporaryClone();
if (place) removeLink(place);
if (place || !existsSync("node_modules/tsup")) npm("ci", "--include=dev", "--prefix", ".", ...LOCALLY);
npm("run", "build", "--silent", "--global=false", "--location=project");
if (place) restorePackage(place);
