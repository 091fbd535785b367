import { expect, test } from "vitest";
import { compareVersions } from "../../src/sdk/metadata/values/versions.js";

test.each([
  ["v1.0.1", "2.0.0"],
  ["1.9", "1.10"],
  ["1.0", "1.0.1"],
  ["2.0.0-rc.2", "2.0.0-rc.10"],
  ["2.0rc1", "2.0"],
  ["2023-12", "2024-01"],
  ["tool-1.2", "tool-1.11"],
])("%s is older than %s", (older, newer) => {
  expect([Math.sign(compareVersions(older, newer)), Math.sign(compareVersions(newer, older))]).toEqual([-1, 1]);
});

test.each([
  ["v1.0", "1.0.0"],
  ["1.0", "1.0a"],
  ["final", "2"],
  ["wave 2", "release 1"],
])("nothing tells the order of %s and %s", (one, other) => {
  expect(compareVersions(one, other)).toBe(0);
});
