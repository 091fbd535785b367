import { readFileSync } from "node:fs";
import path from "node:path";

export const IGNORE_FILE = ".repoignore";
export const PARTIAL_SUFFIX = ".repo-part";

const CLUTTER = new Set([
  ...[".git", ".hg", ".svn", ".bzr", "__pycache__", ".ipynb_checkpoints", ".Rproj.user", ".Rhistory", IGNORE_FILE],
  ...[".DS_Store", "__MACOSX", ".Spotlight-V100", ".Trashes", ".fseventsd", ".TemporaryItems"],
  ...["Thumbs.db", "ehthumbs.db", "desktop.ini", "$RECYCLE.BIN", "System Volume Information", "lost+found"],
]);

/** Whether a tool or a system left this behind. That includes macOS's `._` files, Office's locks and partial downloads. */
export function isClutter(name: string): boolean {
  return CLUTTER.has(name) || /^(\._|~\$|\.~lock\.)/.test(name) || name.endsWith(PARTIAL_SUFFIX);
}

const SECRET_NAMES = [
  /^\.env(rc|\..+)?$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /^\.(ssh|gnupg|aws|netrc|pgpass|npmrc|pypirc|git-credentials|Renviron)$/,
  /\.(p12|pfx|ppk)$/i,
];

export function hasSecretName(name: string): boolean {
  return SECRET_NAMES.some((pattern) => pattern.test(name)) && !/\.(example|sample|template)$/i.test(name);
}

const KEY_EXTENSIONS = new Set(["", ".pem", ".key", ".asc", ".p8", ".priv", ".json", ".txt"]);

/** This looks at the content, because a `.pem` may be a certificate and a `.key` a slide show. */
export function holdsPrivateKey(file: string, size: number): boolean {
  const hasSizeOfKey = size >= 50 && size <= 16_384;
  if (!hasSizeOfKey || !KEY_EXTENSIONS.has(path.extname(file).toLowerCase())) return false;
  return /-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----/.test(readFileSync(file, "latin1"));
}
