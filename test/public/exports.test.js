import { expect, test } from "vitest";
import * as sdk from "../../src/index.js";

test("the package exports what it has promised, and nothing by accident", () => {
  const errors = ["Aborted", "Auth", "Checksum", "Input", "Network", "NotFound", "Repo", "State"].map(
    (kind) => `${kind}Error`,
  );
  expect(Object.keys(sdk).sort()).toEqual([
    ...errors,
    "batchTemplate",
    "checkRecord",
    "createClient",
    "profileFor",
    "serverOfDoi",
    "toBody",
  ]);
});
