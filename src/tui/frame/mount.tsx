import { EventEmitter } from "node:events";
import { Box, type DOMElement, render } from "ink";
import { AbortedError, throwIfAborted } from "../../sdk/errors.js";
import type { FirstScreen } from "../launch.js";
import type { Terminal } from "../terminal/terminal.js";
import { App } from "./app.js";
import { Ui } from "./ui.js";

/** The stand-in for Ink's stdin. It carries only what the router hands on to one of Ink's own widgets. */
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

/** The stand-in for Ink's stdout. In `debug` mode it writes each frame whole, with no cursor movement of its own. */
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

/** The least time between the end of one frame and the start of the next, in which keys are handled. */
const FRAME_GAP_MS = 25;

/**
 * Ink turns every commit into text, which costs more than handling the key behind it. This makes it wait until the
 * commits at hand are through. Ink's own limit would draw the first at once, before its parts have measured themselves.
 */
function paceFrames(box: DOMElement | null): (() => void) | undefined {
  const root = box?.parentNode;
  const draw = root?.onRender;
  if (!root || !draw) return undefined;
  let timer: NodeJS.Timeout | undefined;
  let drawnAt = 0;
  root.onRender = () => {
    timer ??= setTimeout(
      () => {
        timer = undefined;
        draw();
        drawnAt = performance.now();
      },
      Math.max(drawnAt + FRAME_GAP_MS - performance.now(), 0),
    );
  };
  return () => {
    clearTimeout(timer);
    root.onRender = draw;
  };
}

export async function mount<P>(terminal: Terminal, first: FirstScreen<P>, signal: AbortSignal): Promise<string[]> {
  const ui = new Ui(terminal);
  const { Screen, props } = await first(ui);
  throwIfAborted(signal);
  const interrupt = () => ui.end(new AbortedError());
  signal.addEventListener("abort", interrupt);
  terminal.on("hangup", interrupt).open();
  const ink = render(
    <Box ref={paceFrames}>
      <App ui={ui} />
    </Box>,
    {
      stdin: new WidgetInput() as unknown as NodeJS.ReadStream,
      stdout: new FrameOutput(terminal) as unknown as NodeJS.WriteStream,
      debug: true,
      exitOnCtrlC: false,
      patchConsole: false,
    },
  );
  try {
    ui.screen(() => <Screen {...props} onClose={() => ui.end()} />);
    // Ink ends by itself only when drawing throws.
    await Promise.race([ui.ended, ink.waitUntilExit()]);
    return ui.linesAfterExit;
  } finally {
    signal.removeEventListener("abort", interrupt);
    terminal.close();
    ui.end();
    ink.unmount();
  }
}
