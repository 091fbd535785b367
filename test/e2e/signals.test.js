import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { builtBin } from "../support/built.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { behindNginx, eachServer } from "../support/servers.js";
import { draftBehindProxy, MiB, noise, partOf } from "../support/transfers.js";

const BYTES = noise(33 * MiB);

async function start({ url, token }, args) {
  const env = { ...process.env, INVENIO_URL: url, INVENIO_TOKEN: token };
  const child = spawn(process.execPath, [builtBin(), ...args], { env, stdio: ["ignore", "ignore", "pipe"] });
  onTestFinished(() => child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  return { child, ended: once(child, "close").then(([code]) => ({ code, stderr })) };
}

eachServer(
  "a real process",
  (server) => {
    // uWSGI drops a silent request after 4 s, so behind it no part can be held back.
    test.skipIf(behindNginx)(
      "loses only the parts in flight to each signal, and holds its lock only while it lives",
      async () => {
        const { id, proxy, through, sent, stored } = await draftBehindProxy(server);
        const args = ["files", "add", id, folder({ f: BYTES }), "--connections", "2"];
        const parts = () => sent(partOf).map(partOf);

        for (const [round, signal] of ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"].entries()) {
          // One more part gets through each time, and the next two hang before their last byte.
          const first = round + 1;
          proxy.requests.length = 0;
          proxy.rule = (request) => partOf(request) > first && { stall: request.length - 1 };
          const { child, ended } = await start(through, args);
          await expect
            .poll(() => sent((r) => r.action && r.bytes === r.length - 1).length, { timeout: 50_000 })
            .toBe(2);
          if (signal === "SIGKILL") {
            const second = await (await start(through, ["files", "rm", id, "f", "--yes"])).ended;
            expect(second).toMatchObject({ code: 5, stderr: expect.stringContaining(`process ${child.pid}`) });
          }
          child.kill(signal);
          expect((await ended).code).toBe(signal === "SIGKILL" ? null : 130);
          expect(parts().sort()).toEqual([first, first + 1, first + 2]);
          await proxy.idle();
        }

        proxy.requests.length = 0;
        proxy.rule = undefined;
        const last = await (await start(through, args)).ended;
        expect(last).toMatchObject({ code: 0, stderr: expect.stringContaining("resumed with") });
        expect(parts().sort()).toEqual([5, 6, 7]);
        expect(await stored("f")).toBe(md5(BYTES));
      },
    );
  },
  { since: 13 },
);
