export const IGNORE_FILE = ".repoignore";
export const PARTIAL_SUFFIX = ".repo-part";

const CLUTTER = new Set([
  ...[".git", ".hg", ".svn", ".bzr", "__pycache__", ".ipynb_checkpoints", ".Rproj.user", ".Rhistory", IGNORE_FILE],
  ...[".DS_Store", "__MACOSX", ".Spotlight-V100", ".Trashes", ".fseventsd", ".TemporaryItems"],
  ...["Thumbs.db", "ehthumbs.db", "desktop.ini", "$RECYCLE.BIN", "System Volume Information", "lost+found"],
]);

/** The `._` files of macOS, the locks of Office, LibreOffice and Emacs, and the swap files of Emacs, Vim and Kate. */
const LEFT_BY_PROGRAMS = /^(\._|~\$|\.~lock\.|\.#)|^#.+#$|^\..+\.(sw[g-p]|kate-swp)$/;

/** True if a tool or a system left this behind. */
export function isClutter(name: string): boolean {
  return CLUTTER.has(name) || LEFT_BY_PROGRAMS.test(name) || name.endsWith(PARTIAL_SUFFIX);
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
