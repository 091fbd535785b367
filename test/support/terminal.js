import { onTestFinished } from "vitest";
import { builtBin } from "./built.js";
import { startTerminal } from "./pseudo-terminal.js";

export { KEY } from "./keys.js";

/** Runs `repo ARGS`, built from today's source, in a pseudo-terminal that closes when the test ends. */
export async function openTerminal(args, options) {
  const screen = startTerminal([process.execPath, builtBin(), ...args], options);
  onTestFinished(() => screen.close());
  return screen;
}
