import type { ComponentType } from "react";
import type { Ui } from "./frame/ui.js";
import { loadLocale } from "./i18n.js";
import { type Streams, Terminal } from "./terminal/terminal.js";

export interface LaunchOptions extends Streams {
  locale: string;
  signal: AbortSignal;
  /** Asks in lines of questions and answers, and draws nothing. */
  plain?: boolean;
}

/** Loads the first screen and what it works with. What this throws is reported before the terminal is touched. */
export type FirstScreen<P> = (ui: Ui) => Promise<{
  Screen: ComponentType<P & { onClose(): void }>;
  props: P;
  /** Does the same as the screen in plain mode. */
  ask?(): Promise<void>;
}>;

/**
 * Ink, React and chalk read the environment as they load. With `CI` set they would draw no frames or no cursor, and
 * React's development build leaks on every render. Colour is taken out again, if need be, when a frame is painted.
 */
async function loadInk() {
  const { env } = process;
  const during = { CI: undefined, CONTINUOUS_INTEGRATION: undefined, FORCE_COLOR: "1" };
  const before = Object.fromEntries(Object.keys(during).map((name) => [name, env[name]]));
  const assign = (values: Record<string, string | undefined>) => {
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) delete env[name];
      else env[name] = value;
    }
  };
  env.NODE_ENV ??= "production";
  assign(during);
  try {
    return await import("./frame/mount.js");
  } finally {
    assign(before);
  }
}

/** Runs the terminal UI until its first screen closes. Returns what the screens left to be printed afterwards. */
export async function launch<P>(options: LaunchOptions, first: FirstScreen<P>): Promise<string[]> {
  const [{ mount }] = await Promise.all([loadInk(), loadLocale(options.locale)]);
  if (options.plain) return (await import("./plain/run.js")).runPlainly(options, first);
  return mount(new Terminal(options), first, options.signal);
}
