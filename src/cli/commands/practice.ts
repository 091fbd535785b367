import { once } from "node:events";
import { InvalidArgumentError } from "commander";
import { InputError, systemCode } from "../../sdk/errors.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";
import { practiceFolder, practiceProfile, withPracticeFolder } from "../settings/practice.js";

interface Flags {
  port?: number;
  dir?: string;
  zenodo?: boolean;
  empty?: boolean;
}

function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(value);
}

function listenError(error: unknown, port: number): unknown {
  const hint = "Choose another with --port; --port 0 takes any that is free.";
  const reason = { EADDRINUSE: "is in use", EACCES: "is not yours to open" }[systemCode(error) ?? ""];
  const isListen = error instanceof Error && "syscall" in error && error.syscall === "listen";
  return reason && isListen ? new InputError("bad_port", `Port ${port} ${reason}.`, { hint }) : error;
}

async function practice(context: Context, flags: Flags): Promise<void> {
  if (flags.dir?.trim() === "")
    throw new InputError("usage", "--dir is empty.", { hint: "Name a folder, or leave it out." });
  const { emptyPractice, practicePort, startPractice } = await import("../../practice/index.js");
  const flavor = flags.zenodo ? "zenodo" : (await practiceProfile(context.io.env, context.options.profile)).flavor;
  const dir = flags.dir ?? practiceFolder(context.io.env, flavor);
  if (flags.empty) {
    const removed = await withPracticeFolder(dir, () => emptyPractice(dir));
    context.out.result({ dir, removed }, `Removed ${removed} practice record${removed === 1 ? "" : "s"} from ${dir}.`);
    return;
  }

  const port = flags.port ?? practicePort(flavor);
  const { url, token, close } = await withPracticeFolder(dir, () =>
    startPractice({ dir, flavor, port }).catch((error) => Promise.reject(listenError(error, port))),
  );
  context.out.note(
    `Practice repository${flavor === "zenodo" ? ", like Zenodo" : ""}: nothing here is really published.`,
  );
  context.out.result({ url, token, flavor, dir }, `export INVENIO_URL=${url} INVENIO_TOKEN=${token}`);
  context.out.note(`Its records are in ${dir}. Ctrl-C stops it.`);
  if (!context.signal.aborted) await once(context.signal, "abort");
  await close();
}

export const define: Define = (command, context) => {
  command
    .option(
      "--port <port>",
      "the port on 127.0.0.1; 0 takes a free one (default: 5090, or 5091 like Zenodo)",
      portNumber,
    )
    .option("--dir <folder>", "where it keeps its records (default: the folder that --practice uses)")
    .option("--zenodo", "take on Zenodo's differences, as --practice --profile zenodo does")
    .option("--empty", "remove all its records, and do not serve")
    .action((flags: Flags) => practice(context, flags));
  examples(command, "repo practice", "repo practice --zenodo --port 8080 --dir ./rehearsal", "repo practice --empty");
};
