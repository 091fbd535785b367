import { expect, onTestFinished, test } from "vitest";
import { builtBin } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { startTerminal } from "../support/pseudo-terminal.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";

const server = practiceServer();
const meta = () => ({ title: uniqueTitle(), type: "dataset", creators: ["Carberry, Josiah"], publisher: "Us" });

test.each([
  ["n", 2, "draft"],
  ["y", 0, "published"],
])("a list that is piped in is shown on the terminal, and the answer %s ends with %i", async (answer, code, status) => {
  const [client, described] = [server.client(), meta()];
  const { id } = await client.deposit({ paths: folder({ "a.txt": "one" }), meta: described });
  const screen = startTerminal(["sh", "-c", `echo ${id} | "$0" "$1" publish -`, process.execPath, builtBin()], {
    server,
  });
  onTestFinished(() => screen.close());
  await screen.see(`${id}: "${described.title}", 1 file`, "[y/N]");
  await screen.press(`${answer}\r`);
  expect(await screen.exited).toEqual({ code, restored: true });
  expect((await client.records.current(id)).status).toBe(status);
});

test.each([[["ls", ""]], [["ls", "tides", " "]], [["ls", "--type", ""]], [["search", ""]], [["request", "ls", ""]]])(
  "%j does not choose everything",
  async (args) => {
    expect(await repo(args, { server })).toMatchObject({ code: 2, stdout: "" });
  },
);
