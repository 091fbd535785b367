import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { sleep } from "../../src/sdk/http/retry.js";
import { withLock } from "../../src/sdk/state/lock.js";
import { folder } from "../support/folder.js";
import { failure } from "../support/transfers.js";

function setUp(options) {
  const { session } = createClient({ url: "https://repo.test", fetch: expect.unreachable, ...options });
  const dir = session.state.pathOf("locks", ["k"]);
  const lock = (work = async () => "ran", more = {}) => withLock(session, ["k"], work, more);
  const claim = (name) => {
    mkdirSync(dir, { recursive: true });
    writeFileSync(path.join(dir, name), "");
    return path.join(dir, name);
  };
  return { session, dir, lock, claim };
}

test("a held lock refuses others, but not on another key, and is freed by a failure too", async () => {
  const { session, lock } = setUp();
  const held = lock(async () => {
    expect(await failure(lock())).toMatchObject({ code: "locked", message: expect.stringContaining(`${process.pid}`) });
    expect(await withLock(session, ["other"], async () => "ran")).toBe("ran");
    throw new Error("the work failed");
  });
  await expect(held).rejects.toThrow("the work failed");
  expect(await lock()).toBe("ran");
});

test("of many that start at once, over a dead run's claim, exactly one gets it", async () => {
  const { lock, claim } = setUp();
  utimesSync(claim("elsewhere.1.a"), 1e9, 1e9);
  let entered = 0;
  let refused = 0;
  const work = async () => {
    entered++;
    await expect.poll(() => entered + refused, { timeout: 20_000 }).toBe(6);
  };
  await Promise.all(Array.from({ length: 6 }, () => lock(work).catch(() => refused++)));
  expect({ entered, refused }).toEqual({ entered: 1, refused: 5 });
});

test("a dead process's claim on this machine is taken over however fresh it is", async () => {
  const { dir, lock, claim } = setUp();
  const [machine] = await lock(async () => readdirSync(dir)[0].split("."));
  claim(`${machine}.${spawnSync(process.execPath, ["-e", "0"]).pid}.a`);
  expect(await lock(undefined, { staleMs: 3_600_000 })).toBe("ran");
});

test("another machine's claim holds while it is renewed, whatever its process id means here", async () => {
  const { lock, claim } = setUp();
  const name = `elsewhere.${spawnSync(process.execPath, ["-e", "0"]).pid}.a`;
  claim(name);
  const renewing = setInterval(() => claim(name), 20);
  expect(await failure(lock())).toMatchObject({ code: "locked", message: expect.stringContaining("another machine") });
  clearInterval(renewing);
  expect(await lock(undefined, { staleMs: 300 })).toBe("ran");
});

test("a run whose lock was taken over is stopped", async () => {
  const { dir, lock } = setUp();
  const work = (signal) => {
    rmSync(dir, { recursive: true });
    return sleep(50_000, signal);
  };
  expect(await failure(lock(work, { staleMs: 300 }))).toMatchObject({ code: "lock_lost" });
});

test("a state folder that cannot be made is named", async () => {
  const { lock } = setUp({ stateDir: path.join(folder({ file: "" }), "file") });
  expect(await failure(lock())).toMatchObject({ code: "state_unusable" });
});

test("a claim that is dated in the future is taken over, not waited on for ever", async () => {
  const { lock, claim } = setUp();
  const nextYear = new Date(Date.now() + 365 * 86_400_000);
  utimesSync(claim("elsewhere.1.a"), nextYear, nextYear);
  expect(await lock()).toBe("ran");
});

test("work that needs no state goes on where the state folder cannot be made", async () => {
  const { lock } = setUp({ stateDir: path.join(folder({ file: "" }), "file") });
  expect(await lock(undefined, { optional: true })).toBe("ran");
});
