import { formatSize, plainLine } from "../../sdk/text.js";
import type { TransferEvent } from "../../sdk/transfer/types.js";
import type { Context } from "../context.js";
import { type ActiveFile, Tally } from "./tally.js";

export interface Progress {
  onProgress(event: TransferEvent): void;
  stop(): void;
}

const PLAIN_EVERY_MS = 10_000;
const REDRAW_EVERY_MS = 200;
const MAX_BARS = 6;

function describe({ phase, bytes, size }: ActiveFile): string {
  if (phase === "verifying") return "waiting for the server's checksum";
  return `${phase === "hashing" ? "comparing, " : ""}${formatSize(bytes)} of ${formatSize(size)}`;
}

/** Shortens a text to so many columns. It keeps the end, since that is what tells files apart. */
function tail(text: string, columns: number, stringWidth: (text: string) => number): string {
  const characters = [...plainLine(text)];
  if (stringWidth(characters.join("")) <= columns) return characters.join("");
  while (characters.length > 0 && stringWidth(characters.join("")) >= columns) characters.shift();
  return `…${characters.join("")}`;
}

/** Prints a line now and then, which suits a log. Returns the function that stops it. */
function plainLines({ out }: Context, tally: Tally): () => void {
  const timer = setInterval(() => {
    const active = [...tally.active.values()];
    if (active.some(({ phase }) => phase === "moving")) out.note(tally.summary());
    else if (active[0]) out.note(plainLine(`${active[0].key}: ${describe(active[0])}`));
  }, PLAIN_EVERY_MS).unref();
  return () => clearInterval(timer);
}

/** Draws a bar for each file under way and one for all, while something moves. Returns the function that stops it. */
async function bars({ io, out }: Context, tally: Tally): Promise<() => void> {
  const { MultiBar, Format, Presets } = (await import("cli-progress")).default;
  const { default: stringWidth } = await import("string-width");
  let shown: InstanceType<typeof MultiBar> | undefined;
  let rows: ReturnType<InstanceType<typeof MultiBar>["create"]>[] = [];
  const hide = () => {
    shown?.stop();
    shown = undefined;
    rows = [];
  };
  const draw = () => {
    const most = Math.max(Math.min(MAX_BARS, (io.stderr.rows || 24) - 3), 0);
    // Files that only wait for their checksum give way to those that move.
    const lines = [...tally.active.values()]
      .sort((a, b) => Number(a.phase === "verifying") - Number(b.phase === "verifying"))
      .slice(0, most)
      .map((file) => ({ done: file.bytes, of: file.size, text: describe(file), key: file.key }));
    if (tally.active.size === 0) return hide();
    if (tally.files > 0) lines.push({ done: tally.bytes, of: tally.size, text: tally.summary(), key: "" });
    shown ??= new MultiBar(
      {
        stream: io.stderr,
        clearOnComplete: true,
        // If wrapping were switched off, it would stay off in the terminal after a `kill -9`.
        linewrap: true,
        format(options, { progress }, { text = "", key = "" }) {
          const columns = (io.stderr.columns || 80) - 1;
          const bar = Format.BarFormat(progress, { ...options, barsize: columns < 79 ? 10 : 20 });
          const head = `${bar} ${String(Math.floor(progress * 100)).padStart(3)}%  ${text}`.slice(0, columns);
          return key && columns - head.length > 3
            ? `${head}  ${tail(key, columns - head.length - 2, stringWidth)}`
            : head;
        },
      },
      Presets.shades_classic,
    );
    for (const row of rows.splice(lines.length)) shown.remove(row);
    for (const [index, { done, of, ...payload }] of lines.entries()) {
      rows[index] ??= shown.create(1, 0, payload);
      rows[index].update(of > 0 ? done / of : 1, payload);
    }
  };
  out.interject = (text) => {
    hide();
    io.stderr.write(text);
  };
  const timer = setInterval(draw, REDRAW_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    hide();
    out.interject = undefined;
  };
}

/** Shows transfers on stderr: bars in a terminal, plain lines elsewhere. Call `stop` in a `finally`. */
export async function showProgress(context: Context): Promise<Progress> {
  const { out, io } = context;
  const tally = new Tally();
  const stop = out.redraws && !io.env.CI ? await bars(context, tally) : plainLines(context, tally);
  let verb = "Uploaded";
  const onProgress = (event: TransferEvent) => {
    const resumed = event.type === "completed" && tally.active.get(event.key)?.resumed;
    tally.add(event);
    if (event.type === "planned") verb = event.direction === "upload" ? "Uploaded" : "Downloaded";
    if (event.type === "failed") out.note(plainLine(`Failed ${event.key}`));
    if (event.type === "completed" && !event.kept) {
      const earlier = resumed ? `, resumed with ${formatSize(resumed)} done` : "";
      out.note(plainLine(`${verb} ${event.key} (${formatSize(event.size)}${earlier})`));
    }
  };
  return { onProgress, stop };
}

/** Runs `work` with progress on show, and hands it the options that every transfer takes. */
export async function withProgress<T>(
  context: Context,
  work: (options: { onProgress: Progress["onProgress"]; signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const { onProgress, stop } = await showProgress(context);
  try {
    return await work({ onProgress, signal: context.signal });
  } finally {
    stop();
  }
}
