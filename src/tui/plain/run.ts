import { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import type { FirstScreen, LaunchOptions } from "../launch.js";
import { Terminal } from "../terminal/terminal.js";
import { Questions } from "./questions.js";

/** Runs a first screen's plain form. The terminal is left as it is, and each message becomes a line. */
export async function runPlainly<P>(options: LaunchOptions, first: FirstScreen<P>): Promise<string[]> {
  const questions = new Questions(options, options.signal);
  const ui = new Ui(new Terminal(options), questions);
  ui.message.subscribe(() => questions.say([ui.message.get()?.text ?? ""]));
  ui.countdown.subscribe(() => questions.say([ui.countdown.get() ?? ""]));
  const end = () => ui.end();
  options.signal.addEventListener("abort", end);
  try {
    const { ask } = await first(ui);
    questions.say([t("editor:plain.choose"), t("editor:plain.keys")]);
    await ask?.();
    // What a screen leaves to be printed afterwards has been said already.
    return [];
  } finally {
    options.signal.removeEventListener("abort", end);
    end();
    questions.close();
  }
}
