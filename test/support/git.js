import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { devNull } from "node:os";
import { folder, writeFiles } from "./folder.js";

const IDENTITY = { NAME: "Ada Example", EMAIL: "ada@example.org" };

/** A git repository in `dir` that none of this machine's settings reach. `day` dates what is committed or tagged next. */
export function gitRepository(dir = folder()) {
  const self = {
    dir,
    day: "2021-03-04",
    git(...args) {
      const person = Object.entries({ ...IDENTITY, DATE: `${self.day}T12:00:00Z` });
      const people = ["AUTHOR", "COMMITTER"].flatMap((role) =>
        person.map(([key, value]) => [`GIT_${role}_${key}`, value]),
      );
      const env = {
        ...process.env,
        ...Object.fromEntries(people),
        GIT_CONFIG_GLOBAL: devNull,
        GIT_CONFIG_NOSYSTEM: "1",
        TZ: "UTC",
      };
      return execFileSync("git", ["-c", "protocol.file.allow=always", ...args], { cwd: dir, env, stdio: "pipe" });
    },
    commit(files = {}, tag = undefined) {
      writeFiles(dir, files);
      self.git("add", "--all");
      self.git("commit", "--allow-empty", "--message", "Work");
      if (tag) self.git("tag", tag);
      return self;
    },
  };
  self.git("init");
  return self;
}

/** What Git LFS commits in place of `content`, and where in the repository it keeps the content itself. */
export function lfsFile(content) {
  const oid = createHash("sha256").update(content).digest("hex");
  return {
    pointer: `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`,
    stored: { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: content },
  };
}
