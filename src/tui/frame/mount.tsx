import { EventEmitter } from "node:events";
import { render } from "ink";
import { AbortedError, throwIfAborted } from "../../sdk/index.js";
import type { FirstScreen } from "../launch.js";
import type { Terminal } from "../terminal/terminal.js";
import { App } from "./app.js";
import { Ui } from "./ui.js";

/** What Ink takes for its keyboard. It carries only what the router hands on to one of Ink's own widgets. */
class WidgetInput extends EventEmitter {
  readonly isTTY = true;
  readonly #chunks: string[] = [];

  write(chunk: string): void {
    this.#chunks.push(chunk);
    this.emit("readable");
  }

  read(): string | null {
    return this.#chunks.shift() ?? null;
  }

  setEncoding(): void {}
  setRawMode(): void {}
  ref(): void {}
  unref(): void {}
}

/** What Ink takes for its screen. In `debug` mode it writes each frame whole, with no cursor movement of its own. */
class FrameOutput extends EventEmitter {
  constructor(private readonly terminal: Terminal) {
    super();
  }

  get columns(): number {
    return this.terminal.columns;
  }

  write(frame: string): void {
    this.terminal.show(frame);
  }
}

export async function mount<P>(terminal: Terminal, first: FirstScreen<P>, signal: AbortSignal): Promise<string[]> {
  const ui = new Ui(terminal);
  const { Screen, props } = await first(ui);
  throwIfAborted(signal);
  const interrupt = () => ui.end(new AbortedError());
  signal.addEventListener("abort", interrupt);
  terminal.on("hangup", interrupt).open();
  const ink = render(<App ui={ui} />, {
    stdin: new WidgetInput() as unknown as NodeJS.ReadStream,
    stdout: new FrameOutput(terminal) as unknown as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  try {
    ui.screen(() => <Screen {...props} onClose={() => ui.end()} />);
    // Ink ends by itself only when drawing throws.
    await Promise.race([ui.ended, ink.waitUntilExit()]);
    return ui.farewell;
  } finally {
    signal.removeEventListener("abort", interrupt);
    terminal.close();
    ui.end();
    ink.unmount();
  }
}
