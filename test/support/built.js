import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** The path of `bin.js` in this test run's build, for tests that need a real process. */
export function builtBin() {
  return inject("builtBin");
}
