import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readAuthors } from "../../src/index.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { orcidNumber, outsideServices, PAPER } from "../support/outside-services.js";
import { eachServer, release, uniqueTitle } from "../support/servers.js";
import { stubServer } from "../support/stub.js";

const textIn = (cwd) => readFileSync(path.join(cwd, "record.yaml"), "utf8");

eachServer(
  "finding metadata",
  (server) => {
    test("two commands make a linked record from a paper, and that record is a template for the next", async () => {
      const { env, requests } = await outsideServices();
      const cwd = folder({ "data/ponds.csv": uniqueTitle() });
      const set = [
        "--set",
        `title=${uniqueTitle()}`,
        "--set",
        "publisher=Pond Institute",
        "--set",
        "access=restricted",
      ];
      expect((await repo(["init", "--for-paper", PAPER.DOI, ...set], { server, cwd, env })).code).toBe(0);
      const { id } = (await repo(["deposit", "data", "--json"], { server, cwd })).json;
      const { metadata } = await server.client().drafts.get(id);
      expect(metadata.creators.map(({ person_or_org }) => person_or_org.identifiers[0].identifier)).toEqual(
        PAPER.author.map((_, i) => orcidNumber(i)),
      );
      expect(metadata).toMatchObject({
        resource_type: { id: "dataset" },
        funding: [{ funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::101000001" } }],
        related_identifiers: [{ identifier: PAPER.DOI, relation_type: { id: "issupplementto" } }],
      });
      expect(metadata.rights).toBeUndefined();
      expect(JSON.stringify(requests)).not.toContain(server.token);

      const next = folder();
      await repo(["init", "--from", id], { server, cwd: next });
      const template = parse(textIn(next));
      expect([template.creators.length, template.access.record, template.record]).toEqual([
        14,
        "restricted",
        undefined,
      ]);
    });

    test("check names what can be linked, and --fix links it and keeps the comments", async () => {
      const text = `title: Pond survey
type: dataset
publisher: Pond Institute
creators:
  # Our lead
  - name: Lee, Ann
    affiliation: CERN # since May
  - {name: "Sample, Bo", affiliation: "Department of Ponds, CERN"}
keywords: [ecology, ponds]
funding:
  - {funder: European Commission, award: 101000001} # the big one
`;
      const cwd = folder({ "record.yaml": text });
      const before = await repo(["check", "--online", "--strict", "--json"], { server, cwd });
      // InvenioRDM 12 publishes no award that has only a number, so there the file is invalid until it is linked.
      const linesOf = (areErrors) =>
        before.json.problems.flatMap(({ severity, line }) => ((severity === "error") === areErrors ? line : []));
      expect([before.code, linesOf(true)]).toEqual(release < 13 ? [2, [11]] : [0, []]);
      expect([linesOf(false), textIn(cwd)]).toEqual([[7, 9, 11, 11], text]);
      const { json } = await repo(["check", "--fix", "--json"], { server, cwd });
      expect(json.record.metadata).toMatchObject({
        creators: [{ affiliations: [{ id: "01ggx4157" }] }, { affiliations: [{ name: "Department of Ponds, CERN" }] }],
        subjects: [{ subject: "ponds" }, { id: "demo:ecology" }],
        funding: [{ funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::101000001" } }],
      });
      for (const comment of ["# Our lead", "# since May", "# the big one"]) expect(textIn(cwd)).toContain(comment);
      expect((await repo(["check", "--online", "--json"], { server, cwd })).json.problems).toEqual([]);
    });

    test.skipIf(release < 13)("the server's own list of names is asked before ORCID", async () => {
      const { url: orcidApi, requests } = await outsideServices();
      const client = server.client();
      const [known] = (await client.vocabularies.searchPage("names")).hits;
      const { data } = await readAuthors(known.id, { client, orcidApi });
      expect([data.creators[0].name, requests]).toEqual([`${known.family_name}, ${known.given_name}`, []]);
    });
  },
  { ports: ["disk"] },
);

test("several matches are listed, and none is written", async () => {
  const hits = ["US", "CH"].map((country) => ({ id: `nsf-${country}`, name: "Science Fund", country }));
  const server = await stubServer({
    answer: (request, response) =>
      request.url.startsWith("/api/funders") &&
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ hits: { hits, total: 2 } })),
  });
  const cwd = folder({ "record.yaml": "funding: [Science Fund]\n" });
  const { stderr } = await repo(["check", "--fix"], { server, cwd });
  expect(stderr).toContain("nsf-US (Science Fund, US); nsf-CH (Science Fund, CH)");
  expect(textIn(cwd)).toBe("funding: [Science Fund]\n");
});
