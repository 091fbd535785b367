/** All that a command may know of the process. Tests pass their own. */
export interface Io {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  /** Opens the terminal's keyboard, to ask a person while stdin is a pipe. */
  openKeyboard(): NodeJS.ReadStream;
  env: Record<string, string | undefined>;
  /** Aborted by Ctrl-C, SIGTERM and SIGHUP; and, with a `Crash` as its reason, by an error that nothing caught. */
  signal: AbortSignal;
}

/** How long an interrupted command may tidy up before it is left behind. */
export const GRACE_MS = 3000;

/** Holds, as its `cause`, an error that was thrown outside the command's own promise. */
export class Crash extends Error {}

/** The options that every command takes. */
export interface GlobalOptions {
  url?: string;
  profile?: string;
  practice?: boolean;
  json?: boolean;
  yes?: boolean;
  verbose?: boolean;
  locale?: string;
  timeout?: string;
  retryFor?: string;
}
