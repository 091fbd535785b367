import { rename } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { renameFile } from "../../src/sdk/state/replace.js";

vi.mock("node:fs/promises", () => ({ rename: vi.fn() }));

test.each([
  ["win32", "EPERM", "renamed"],
  ["win32", "EBUSY", "renamed"],
  ["win32", "ENOENT", "ENOENT"],
  ["linux", "EPERM", "EPERM"],
])("on %s, a rename that fails twice with %s ends as %s", async (platform, code, outcome) => {
  const failure = Object.assign(new Error(code), { code });
  rename.mockReset().mockRejectedValueOnce(failure).mockRejectedValueOnce(failure);
  const ending = renameFile("from", "to", platform).then(
    () => "renamed",
    (error) => error.code,
  );
  expect(await ending).toBe(outcome);
});
