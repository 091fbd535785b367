import { describe, expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { checkVocabularies } from "../../src/sdk/endpoints/check-vocabularies.js";
import { applyPatch, namedFields, toBody, withDefaults } from "../../src/sdk/metadata/body.js";
import { differingFields, earlierFieldValues, fieldValues, lostFields } from "../../src/sdk/metadata/compare.js";
import { validateRecord } from "../../src/sdk/metadata/validate.js";
import { htmlToText, textToHtml } from "../../src/sdk/metadata/values/html.js";
import { faithfulMarkdown } from "../../src/sdk/metadata/values/html-to-markdown.js";
import { markdownToHtml } from "../../src/sdk/metadata/values/markdown.js";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";
import { person } from "./support.js";

const EMBARGOED = { record: "public", files: "restricted", embargo: { active: true, until: "2091-01-01" } };
const LIFTED = { record: "public", files: "public", embargo: { active: false, until: "2020-01-01" } };

describe("a patch", () => {
  test("keeps what it does not name, and clears with null", () => {
    const base = {
      metadata: { title: "Old", version: "1" },
      pids: { oai: { identifier: "oai:1" } },
      files: { enabled: false },
    };
    const patch = { metadata: { version: null }, pids: { doi: { provider: "external", identifier: "10.1/a" } } };
    expect(applyPatch(base, patch)).toEqual({
      metadata: { title: "Old" },
      pids: { ...base.pids, ...patch.pids },
      files: { enabled: false },
    });
    expect(base.metadata.version).toBe("1");
    expect(namedFields(patch)).toEqual(["metadata.version", "pids.doi"]);
  });

  test.each([
    ["opening the files ends the embargo", EMBARGOED, { files: "public" }, { record: "public", files: "public" }],
    ["naming the same access keeps it", EMBARGOED, { record: "public", files: "restricted" }, EMBARGOED],
    [
      "a restricted record has restricted files",
      undefined,
      { record: "restricted" },
      { record: "restricted", files: "restricted" },
    ],
    [
      "an embargo that was lifted is not applied again",
      LIFTED,
      { files: "restricted", embargo: { active: true, until: "2020-01-01" } },
      LIFTED,
    ],
  ])("%s", (_, access, patch, result) => {
    expect(applyPatch({ metadata: {}, access }, { access: patch }).access).toEqual(result);
  });
});

test("a past embargo is an error on a new record only", () => {
  const body = { metadata: {}, access: { ...EMBARGOED, embargo: { active: true, until: "2020-01-01" } } };
  const fields = (existing) => validateRecord(body, { profile: STOCK_PROFILE, existing }).map(({ field }) => field);
  expect(fields(undefined)).toContain("access.embargo");
  expect(fields({ access: LIFTED })).not.toContain("access.embargo");
});

test("defaults fill only what is absent", () => {
  const profile = { ...STOCK_PROFILE, publisher: "Zenodo" };
  expect(withDefaults({ metadata: {} }, profile).metadata).toEqual({
    publisher: "Zenodo",
    publication_date: new Date().toLocaleDateString("sv"),
  });
  const full = {
    metadata: { publisher: "Coast", publication_date: "2020" },
    access: EMBARGOED,
    files: { enabled: false },
  };
  expect(withDefaults(full, profile)).toEqual(full);
});

test("toBody drops what a read adds, and nothing else", () => {
  const custom = { title: { id: "Syarat pelabuhan" } };
  const record = {
    metadata: {
      creators: [{ ...person("Lee", "Ann", { name: "Lee, Ann" }), affiliations: [{ id: "01ggx4157", name: "CERN" }] }],
      rights: [custom],
    },
    custom_fields: {
      "code:developmentStatus": { id: "wip", title: { en: "WIP" } },
      "own:sample": { id: "7", depth: 3 },
    },
    access: { record: "public", files: "public", embargo: { active: false, reason: null }, status: "open" },
    pids: {},
    files: { enabled: true, order: [], count: 0, entries: {} },
  };
  expect(toBody(record)).toEqual({
    metadata: { creators: [{ ...person("Lee", "Ann"), affiliations: [{ id: "01ggx4157" }] }], rights: [custom] },
    custom_fields: { "code:developmentStatus": { id: "wip" }, "own:sample": { id: "7", depth: 3 } },
    access: { record: "public", files: "public" },
    pids: {},
    files: { enabled: true },
  });
});

describe("comparing", () => {
  const bodies = (key, ...values) => values.map((value) => ({ metadata: { [key]: value } }));

  test.each([
    ["title", " “It’s” ﬁne &amp; Ã© ", '"It\'s" fine & é'],
    ["description", "<P style='x'>a &quot;b&quot;<br/><font>c</font><!-- d -->", '<p>a "b"<br>c</p>'],
    ["description", "<table><tr><td>a", "<table><tbody><tr><td>a</td></tr></tbody></table>"],
    [
      "identifiers",
      [{ scheme: "isbn", identifier: "0306406152" }],
      [{ identifier: "978-0-306-40615-7", scheme: "isbn" }],
    ],
    ["resource_type", { id: "publication-thesis" }, { id: "publication-dissertation", title: { en: "Thesis" } }],
    ["subjects", [], undefined],
  ])("the server's rewriting of %s is no change", (key, sent, saved) => {
    const [a, b] = bodies(key, sent, saved);
    expect(fieldValues(a)).toEqual(fieldValues(b));
    expect(lostFields(a, b)).toEqual([]);
  });

  test.each([
    ["title", "CO2", "CO₂"],
    ["title", "tides", "Tides"],
    ["description", "<p>a b</p>", "<p>a <em>b</em></p>"],
    ["description", "<p>a b</p>", "<p>a</p><p>b</p>"],
    ["description", '<a href="https://a.org">a</a>', '<a href="https://b.org">a</a>'],
    ["description", '<abbr title="Sea level">SL</abbr>', '<abbr title="Sea-level">SL</abbr>'],
    ["description", '<a href="https://a.org">a</a>', '<a href="https://a.org" title="A">a</a>'],
    ["description", '<p class="lead">a</p>', "<p>a</p>"],
    ["description", '<p>a<a name="end"></a></p>', '<p>a<a name="last"></a></p>'],
    ["creators", [person("A"), person("B")], [person("B"), person("A")]],
  ])("a small edit of %s is a change", (key, before, after) => {
    const [a, b] = bodies(key, before, after);
    expect(fieldValues(a)).not.toEqual(fieldValues(b));
  });

  test.each([
    ["copyright", "Lee", undefined],
    ["description", "<p>one two</p>", "<p>one</p>"],
    ["creators", [person("A"), person("B")], [person("A")]],
    ["creators", [{ ...person("A"), role: { id: "other" } }], [person("A")]],
    ["languages", [{ id: "eng" }, { id: "deu" }], [{ id: "eng" }]],
  ])("a part of %s that did not arrive is a loss", (key, sent, saved) => {
    expect(lostFields(...bodies(key, sent, saved))).toEqual([`metadata.${key}`]);
  });

  test("the values that version 0.1.0 stored digests of can still be computed", () => {
    const [body] = bodies("description", '<p class="lead">a <b>b</b></p>');
    expect(earlierFieldValues(body)).toEqual({ "metadata.description": "a <strong>b" });
  });

  test("a type is the same as its alias only on a server that has the alias", () => {
    const [sent, saved] = bodies("resource_type", { id: "data" }, { id: "dataset" });
    expect(differingFields(sent, saved, { resourceTypeAliases: { data: "dataset" } })).toEqual([]);
    const [thesis, dissertation] = bodies(
      "resource_type",
      { id: "publication-thesis" },
      { id: "publication-dissertation" },
    );
    expect(differingFields(thesis, dissertation, STOCK_PROFILE)).toEqual(["metadata.resource_type"]);
  });

  test("a dropped embargo is a loss, and an unforeseen mending of characters is not", () => {
    const sent = { metadata: { title: "caf√© au lait" }, access: EMBARGOED };
    expect(
      lostFields(sent, { metadata: { title: "café au lait" }, access: { ...EMBARGOED, embargo: undefined } }),
    ).toEqual(["access.embargo"]);
  });
});

describe("text, Markdown and HTML", () => {
  test.each([
    "p < 0.05 & n > 3",
    "a<b and c>d",
    "List<T> and <script>x</script>",
    "5~10 and 20~30",
    "snake_case_name",
    "<code>a<b",
  ])("%s reads the same", async (text) => {
    expect(htmlToText(await markdownToHtml(text))).toBe(text.replace("<code>", ""));
    expect(htmlToText(textToHtml(text))).toBe(text);
  });

  test("Markdown makes only tags and links that the server keeps", async () => {
    const html = await markdownToHtml("###### H\n\n~~a~~ H<sub>2</sub>O [b](ftp://example.org)\n\n| c |\n|---|\n| d |");
    expect(html.replaceAll("\n", "")).toBe(
      "<h5>H</h5><p><strike>a</strike> H<sub>2</sub>O b (ftp://example.org)</p><table><tbody><tr><th>c</th></tr><tr><td>d</td></tr></tbody></table>",
    );
  });

  test("nesting too deep to render stays text", async () => {
    const text = `${">".repeat(20_000)}a`;
    expect(htmlToText(await markdownToHtml(text))).toBe(text);
  });

  test("HTML becomes Markdown only where nothing is lost", async () => {
    const markdown = "## Use\n\nSee **this** and [that](https://example.org), 2\\*3.\n\n- `a`\n- b";
    expect(await faithfulMarkdown(await markdownToHtml(markdown))).toBe(markdown);
    expect(await faithfulMarkdown("<table><tr><td>a</td></tr></table>")).toBeUndefined();
  });

  test("plain text keeps paragraphs, breaks and list items", () => {
    expect(htmlToText("<p>a\n b<br>c</p><ul><li><p>d</p></li></ul><ul><li>e</li><li>f</li></ul>")).toBe(
      "a b\nc\n\n- d\n\n- e\n- f",
    );
  });
});

describe("asking the server about ids", () => {
  const body = {
    metadata: {
      resource_type: { id: "publication-thesis" },
      languages: [{ id: "eng" }],
      funding: [{ funder: { id: "00k4n6c32" } }],
    },
  };

  function serverWith(vocabularies, options) {
    const asked = [];
    const fetch = async (address) => {
      const name = new URL(address).pathname.split("/").at(-1);
      asked.push(name);
      const hits = vocabularies[name]?.map((id) => ({ id }));
      return hits ? Response.json({ hits: { hits } }) : Response.json({ message: "Not found" }, { status: 404 });
    };
    return { asked, session: createClient({ url: "http://127.0.0.1:9", fetch, ...options }).session };
  }

  test("an alias counts as its target, and a missing vocabulary has no ids", async () => {
    const profile = { resourceTypeAliases: { "publication-thesis": "publication-dissertation" } };
    const { session } = serverWith({ resourcetypes: ["publication-dissertation"], languages: ["eng"] }, { profile });
    expect(await checkVocabularies(session, body)).toMatchObject([
      { field: "metadata.funding.0.funder", message: expect.stringContaining("Give its name") },
    ]);
  });

  test("checks that share their answers ask about each id once", async () => {
    const { session, asked } = serverWith({ languages: ["eng"] });
    const answers = new Map();
    const [first, second] = await Promise.all([1, 2].map(() => checkVocabularies(session, body, { answers })));
    expect(second).toEqual(first);
    expect(asked.sort()).toEqual(["funders", "languages", "resourcetypes"]);
  });

  test("ids that the server has accepted are not asked about again", async () => {
    const { session, asked } = serverWith({ languages: ["eng"] });
    expect(
      await checkVocabularies(session, body, { known: { metadata: { ...body.metadata, languages: [] } } }),
    ).toEqual([]);
    expect(asked).toEqual(["languages"]);
  });
});
