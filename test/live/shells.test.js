// What only a real terminal shows: completion in each shell, and the prompt that hides a token.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { builtBin } from "../support/built.js";
import { savedConfig, writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { startTerminal } from "../support/pseudo-terminal.js";
import { realServer } from "../support/servers.js";

const SHELLS = path.join(tmpdir(), "rdm-repo-shells");
let PATH;

beforeAll(async () => {
  if (!existsSync(path.join(SHELLS, "bin", "fish"))) {
    execFileSync("micromamba", ["create", "-y", "-q", "-p", SHELLS, "-c", "conda-forge", "zsh", "fish"]);
  }
  const [bin, dir] = [builtBin(), folder()];
  chmodSync(bin, 0o755);
  symlinkSync(bin, path.join(dir, "repo"));
  PATH = [dir, process.env.PATH, path.join(SHELLS, "bin")].join(":");
}, 600_000);

function terminal(command, cwd) {
  const screen = startTerminal(command, { cwd, env: { PATH, HOME: folder() }, columns: 120 });
  onTestFinished(() => screen.close());
  return screen;
}

test.each([
  ["bash", ["bash", "--norc", "-i"], 'eval "$(repo completion bash)"'],
  ["zsh", ["zsh", "-f", "-i"], "source <(repo completion zsh)"],
  [
    "zsh, from its function path",
    ["zsh", "-f", "-i"],
    "repo completion zsh > _repo; fpath=($PWD $fpath); autoload -Uz compinit; compinit -u",
  ],
  ["fish", ["fish", "--no-config", "--features=no-query-term", "-i"], "repo completion fish | source"],
])("Tab completes commands, flags, profiles and files in %s", async (_, command, load) => {
  writeConfig({ profiles: { workplace: { url: "https://data.example.org" } } });
  const screen = terminal(command, folder({ "my record.yaml": "" }));
  await screen.press(`${load}; printf 'loa%s\\n' ded\r`);
  await screen.see("loaded");
  for (const [typed, completed] of [
    ["repo whoa\t", "repo whoami !"],
    ["repo profile us\t", "repo profile use !"],
    ["repo deposit --publ\t", "repo deposit --publish !"],
    ["repo ls --profile wo\t", "repo ls --profile workplace !"],
    ["repo ls --profile=wo\t", "repo ls --profile=workplace !"],
    ["repo --url https://data.example.org:8443 whoa\t", "repo --url https://data.example.org:8443 whoami !"],
    ["repo --url=https://data.example.org profile us\t", "repo --url=https://data.example.org profile use !"],
    ["repo check --meta my\t", "repo check --meta my\\ record.yaml !"],
    ["repo check --meta=my\t", "repo check --meta=my\\ record.yaml !"],
  ]) {
    // The mark shows where the cursor ended up, which no greyed suggestion can fake.
    await screen.press("\u0015", typed, "!");
    await screen.see(completed);
    expect(screen.text()).toContain(completed);
  }
});

test("`login` asks for the server, hides the token and gives the terminal back", async () => {
  const { url, token } = realServer();
  const screen = terminal(["repo", "login"]);
  await screen.see("Server (");
  await screen.press(`${url}\r`);
  await screen.see("Token (not shown):");
  await screen.press(`${token}x\u007f\r`);
  expect(await screen.exited).toEqual({ code: 0, restored: true });
  expect(screen.output).toContain("Logged in");
  expect(screen.output).not.toContain(token.slice(0, 8));
  expect(Object.values(savedConfig().profiles)).toEqual([{ url, token }]);
});
