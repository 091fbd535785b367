import { setFlagsFromString } from "node:v8";

/**
 * Each of these two settings saves a transfer about 35 MB. They must be made before a command's code is loaded, because
 * loading it makes V8's heap grow. The SDK leaves such settings to the program that imports it.
 */
export function keepMemoryLow(): void {
  // undici parses HTTP in WebAssembly, and optimising that parser makes no transfer faster.
  setFlagsFromString("--liftoff-only");
  // A download makes a buffer for every piece that arrives. In a larger space for new objects, more would wait to be freed.
  setFlagsFromString("--semi-space-growth-factor=1");
}
