import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { InputError } from "../../sdk/errors.js";
import { t } from "../i18n.js";
import type { Terminal } from "./terminal.js";

/** These return at once unless they are told to wait. */
const WINDOWED = /(^|[\\/])(code|codium|subl|zed|mate|atom|gedit)(\.cmd|\.exe)?$/;

/** Lets the user change `text` in `$VISUAL` or `$EDITOR`. The extension tells that editor what kind of text it is. */
export async function editExternally(terminal: Terminal, text: string, extension = "txt"): Promise<string> {
  const windows = process.platform === "win32";
  const editor = terminal.env.VISUAL || terminal.env.EDITOR || (windows ? "notepad" : "vi");
  const dir = await mkdtemp(path.join(tmpdir(), "rdm-repo-"));
  const file = path.join(dir, `text.${extension}`);
  try {
    await writeFile(file, text);
    // The variable is a shell command, as it is for git. The path goes in as a variable, so it needs no quoting.
    const command = `${editor}${WINDOWED.test(editor) ? " --wait" : ""} "${windows ? "%REPO_TEXT%" : "$REPO_TEXT"}"`;
    const status = await terminal.suspend(() => run(command, { ...terminal.env, REPO_TEXT: file }));
    if (status !== 0) throw new InputError("editor_failed", t("frame.editorFailed", { editor }));
    const edited = (await readFile(file, "utf8")).replace(/\r\n/g, "\n");
    return text.endsWith("\n") ? edited : edited.replace(/\n$/, "");
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Does not block, so that uploads go on meanwhile. */
function run(command: string, env: Terminal["env"]): Promise<number | null> {
  return new Promise((resolve) => {
    spawn(command, { shell: true, stdio: "inherit", env })
      .on("error", () => resolve(null))
      .on("exit", resolve);
  });
}
