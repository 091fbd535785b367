import { createHash } from "node:crypto";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { gitRepository, lfsFile } from "../support/git.js";
import { freshMachine } from "../support/project.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

const md5 = (bytes) => `md5:${createHash("md5").update(bytes).digest("hex")}`;
const NOT_IN_CI = { GITHUB_REPOSITORY: "", GITHUB_REF_TYPE: "", GITHUB_EVENT_PATH: "", CI_PROJECT_NAME: "" };

eachServer(
  "repo release",
  (server) => {
    function project() {
      const repository = gitRepository(writeFiles(path.join(folder(), "tides"), { "main.py": "print(1)\n" }));
      const title = uniqueTitle("Tides");
      const citation = (more = "") => ({
        "CITATION.cff": `# Cite us.\ncff-version: 1.2.0\ntitle: ${title}\nauthors: [{name: Lab}]\n${more}`,
      });
      const run = (args, env) =>
        repo([...args, "--json"], { server, cwd: repository.dir, env: { ...NOT_IN_CI, ...env } });
      const release = async (args, env) => {
        const { code, json, stderr } = await run(["release", ...args], env);
        expect(code, JSON.stringify(json) + stderr).toBe(0);
        return json;
      };
      return Object.assign(repository.commit(citation()), { citation, run, release });
    }
    const metadataOf = async ({ id }) => (await server.client().records.get(id)).metadata;
    const membersOf = async ({ id, files }) => {
      const { bytes } = await repo(["cat", id, files[0].key], { server });
      return Object.fromEntries(Object.entries(unzipSync(bytes)).map(([name, content]) => [name, strFromU8(content)]));
    };

    test("a plain tag is what `git archive` gives, with its own metadata, date and notes", async () => {
      const p = project().commit({ ".gitattributes": "v.txt export-subst\n", "v.txt": "$Format:%H$\n" });
      p.day = "2021-05-06";
      p.git("tag", "--annotate", "v1.0", "--message", "Faster *tides*.");
      const expected = md5(p.git("archive", "--format=zip", "--prefix=tides-v1.0/", "HEAD"));
      p.commit(p.citation("abstract: Written later.\n"));
      p.git("config", "core.autocrlf", "true");
      writeFiles(p.dir, { "tides.whl": "built" });

      const first = await p.release(["v1.0", "tides.whl", "--publish"]);
      expect(first.files).toMatchObject([{ key: "tides-v1.0.zip", checksum: expected }, { key: "tides.whl" }]);
      const metadata = await metadataOf(first);
      expect(metadata).toMatchObject({ version: "v1.0", publication_date: "2021-05-06" });
      expect([metadata.description, metadata.additional_descriptions[0].description]).toEqual([
        undefined,
        expect.stringContaining("<em>tides</em>"),
      ]);

      // The next version has neither the assets nor the notes of this one.
      p.git("tag", "v1.1");
      const second = await p.release(["--publish"]);
      expect([second.concept_id, second.files.filter(({ action }) => action !== "removed").length]).toEqual([
        first.concept_id,
        1,
      ]);
      expect((await metadataOf(second)).additional_descriptions ?? []).toEqual([]);
    });

    test("a tag that a deposit has archived is left as it is", async () => {
      const p = project();
      p.git("tag", "--annotate", "v1.0", "--message", "Notes.");
      const zip = path.join(
        folder({ "tides-v1.0.zip": p.git("archive", "--format=zip", "--prefix=tides-v1.0/", "HEAD") }),
        "tides-v1.0.zip",
      );
      const { id } = (await p.run(["deposit", zip, "--set=version=v1.0", "--set=publisher=Lab", "--publish"])).json;
      expect(await p.release(["--record", id, "--publish"])).toMatchObject({ id, outcome: "unchanged" });
    });

    test("the notes of the CI's event come first, and stay when the tag is run again without it", async () => {
      const p = project().commit({}, "v1.0");
      const event = folder({
        "event.json": JSON.stringify({ release: { tag_name: "v1.0", body: "From the forge." } }),
      });
      const result = await p.release(["--publish"], { GITHUB_EVENT_PATH: path.join(event, "event.json") });
      expect((await metadataOf(result)).additional_descriptions[0].description).toContain("From the forge.");
      expect((await p.release(["--publish"])).outcome).toBe("unchanged");
    });

    test("submodules and LFS content are in the archive, or it says what to fetch", async () => {
      const [table, model] = [lfsFile("1,2,3\n"), lfsFile("weights")];
      const library = gitRepository().commit({ "lib.c": "int x;", "model.bin": model.pointer });
      const p = project();
      p.git("submodule", "add", library.dir, "vendor/lib");
      p.commit({ "table.csv": table.pointer }, "v1.0");
      const findings = async () =>
        (await p.run(["release", "--publish"])).json.error.problems.map(
          ({ file, message }) => `${file} ${/`(.*?)`/.exec(message)[1]}`,
        );
      expect(await findings()).toEqual([
        "table.csv git lfs fetch origin v1.0",
        "vendor/lib/model.bin git lfs fetch origin v1.0",
      ]);

      writeFiles(p.dir, table.stored);
      for (const [name, content] of Object.entries(model.stored))
        writeFiles(p.dir, { [name.replace(".git/", ".git/modules/vendor/lib/")]: content });
      const result = await p.release(["--publish"]);
      expect(await membersOf(result)).toMatchObject({
        "tides-v1.0/table.csv": "1,2,3\n",
        "tides-v1.0/vendor/lib/lib.c": "int x;",
        "tides-v1.0/vendor/lib/model.bin": "weights",
      });
      p.git("submodule", "deinit", "--all");
      expect((await p.release(["--publish"])).outcome).toBe("unchanged");
      rmSync(path.join(p.dir, ".git/modules"), { recursive: true });
      expect(await findings()).toEqual(["vendor/lib/ git submodule update --init --recursive"]);
    });

    test("the archive is inspected as git packs it, whatever .repoignore leaves out", async () => {
      const token = `ghp_${"aBcDeF".repeat(6)}`;
      const p = project();
      symlinkSync("main.py", path.join(p.dir, "inside"));
      symlinkSync("../raw", path.join(p.dir, "outside"));
      p.commit(
        {
          ".env": "A=1",
          "ci.sh": token,
          "kept-out.sh": token,
          ".gitattributes": "kept-out.sh export-ignore\n",
          ".repoignore": "ci.sh\n",
        },
        "v1",
      );
      const { code, json } = await p.run(["release"]);
      expect([code, json.error.problems.map(({ file }) => file)]).toEqual([2, [".env", "ci.sh", "outside"]]);
      const allowed = await p.release([
        "--dry-run",
        ...[".env", "ci.sh", "outside"].map((name) => `--exclude=!${name}`),
      ]);
      expect(allowed.archives[0].members.map(({ key }) => key)).not.toContain("kept-out.sh");
    });

    test("a mistake in the tag's metadata is placed in the repository's own file", async () => {
      const p = project().commit({ "record.yaml": "title: Tides\ntitel: Tides\n" }, "v1");
      expect((await p.run(["release"])).json.error.problems).toContainEqual(
        expect.objectContaining({ file: "record.yaml", line: 2 }),
      );
      expect((await p.run(["release", "v2"])).json.error).toMatchObject({
        code: "no_such_tag",
        message: expect.stringContaining("v1"),
      });
    });

    test("--prepare reserves the DOI that another machine's release then publishes", async () => {
      const p = project().commit({}, "v1.0");
      p.git("tag", "--force", "--annotate", "v1.0", "--message", "First.");
      const first = await p.release(["--publish"]);
      expect((await p.run(["release", "--prepare", "1.0"])).json.error.code).toBe("version_exists");
      const { id, doi } = await p.release(["--prepare", "1.10"]);
      const today = new Date().toLocaleDateString("sv");
      expect(readFileSync(path.join(p.dir, "CITATION.cff"), "utf8")).toBe(
        p.citation(`doi: ${doi}\nversion: "1.10"\ndate-released: ${today}\n`)["CITATION.cff"],
      );
      p.commit().git("tag", "--annotate", "v1.10", "--message", "Second.");
      freshMachine();
      expect(await p.release(["--record", first.id, "--publish"])).toMatchObject({ id, doi, status: "published" });
    });

    test("--all checks every tag first, publishes them in order, and can be run again", async () => {
      const p = project().commit({}, "v1.0.0");
      p.day = "2022-01-01";
      p.commit({ "main.py": "2" }, "v2.0.0").git("tag", "v2");
      p.day = "2023-01-01";
      p.commit({ "main.py": "fixed", id_rsa: "x" }, "v1.0.1").git("tag", "latest");
      expect((await p.run(["release", "--all"])).code).toBe(2);
      expect((await p.run(["release", "--all", "--publish"])).json.error.message).toMatch(/^v1.0.1: /);

      const all = async (...flags) => (await p.release(["--all", "--exclude=!id_rsa", ...flags])).releases;
      const outcomes = (releases) => releases.map(({ tag, outcome }) => `${tag} ${outcome}`);
      const expected = ["v1.0.0 created", "v1.0.1 new-version", "v2.0.0 new-version"];
      expect(outcomes(await all("--dry-run"))).toEqual(expected);
      const releases = await all("--publish");
      expect([outcomes(releases), new Set(releases.map((each) => each.concept_id)).size]).toEqual([expected, 1]);
      freshMachine();
      expect((await all("--publish")).map(({ id, outcome }) => [id, outcome])).toEqual(
        releases.map(({ id }) => [id, "unchanged"]),
      );
    }, 120_000);
  },
  { ports: ["disk"], since: 14 },
);
