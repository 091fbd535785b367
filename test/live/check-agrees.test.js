import fc from "fast-check";
import { expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { toBody } from "../../src/sdk/metadata/body.js";
import { differingFields } from "../../src/sdk/metadata/compare.js";
import { BASE } from "../metadata/support.js";
import { realServer, uniqueTitle } from "../support/servers.js";

// Values at the edges of what the server takes, many of them just outside.

const client = realServer().client();
const { constantFrom: oneOf, record: entry } = fc;
const digits = (length) => fc.string({ unit: oneOf(..."0123456789"), minLength: length, maxLength: length });
const joined = (...parts) => fc.tuple(...parts).map((values) => values.join(""));

function withCheckDigit(number) {
  const total = [...number].reduce((sum, digit) => (sum + Number(digit)) * 2, 0);
  return `${number}${"0123456789X"[(12 - (total % 11)) % 11]}`;
}

const orcid = joined(
  oneOf("000000014", "000000015", "000000029", "000000034", "000000035", "000900000", "000900100", "000900110"),
  digits(6),
).map(withCheckDigit);
const gnd = joined(
  oneOf("1", "10", "12", "13", "2", "3", "4", "7", "9"),
  fc.integer({ min: 4, max: 8 }).chain(digits),
  oneOf("", "X", "x", "-1", "-X"),
);
const day = joined(
  oneOf("-0024", "0000", "0001", "1900", "2020", "2024", "9999"),
  oneOf("", "", "-02", "-02-29", "-12-31", "-13", "-21"),
);
const date = fc.oneof(
  day,
  joined(day, oneOf("/", "/..", "?", "~", "T10:00:00Z", "T24:00:00", "T10:00:00+15:00")),
  joined(oneOf("/", "../"), day),
  joined(day, oneOf("/"), day),
);
const text = fc.oneof(
  oneOf("ab", "abc", " a\u200bb ", "<b>", "<img src=x>", "&amp;"),
  fc
    .tuple(oneOf("a", "海", "🌊 "), oneOf(191, 192, 2000, 4000, 8000, 11_000, 40_000))
    .map(([unit, count]) => unit.repeat(count)),
);
const url = oneOf(
  "https://example.org",
  "example.org",
  "https://example",
  "https://exa_mple.org",
  "https://example.org#a",
  "https://-.org",
  "http://example.c",
  "https://例え.jp/a",
  "https://example.org/a b",
  "ftp://example.org/a",
);
const workId = oneOf(
  "10.1234/a b",
  "10.1/a",
  "arXiv:2101.00001v2",
  "9783161484100",
  "0378-5955",
  "urn:x",
  "hdl:1/",
  "ark:/13030/a",
  "PMID:0",
  "Q42",
  "RRID:SCR_003070",
  "https://example.org/a b",
  "x://y",
);
const position = fc.tuple(oneOf(-180, -10, 0, 5, 10, 170, 181), oneOf(-90, 0, 5, 10, 91));
const positions = fc.array(position, { minLength: 3, maxLength: 4 });
const geometry = fc.oneof(
  position.map((coordinates) => ({ type: "Point", coordinates })),
  fc.tuple(oneOf("MultiPoint", "LineString"), positions).map(([type, coordinates]) => ({ type, coordinates })),
  fc
    .tuple(positions, fc.boolean())
    .map(([ring, closed]) => ({ type: "Polygon", coordinates: [closed ? [...ring, ring[0]] : ring] })),
);

const EDGE_CASES = {
  title: text,
  version: text,
  publisher: text,
  description: text,
  copyright: text,
  keywords: text,
  formats: text,
  references: text,
  date,
  dates: entry({ date, type: oneOf("created"), description: text }),
  creators: fc.oneof(
    entry({ name: oneOf("Lee, Ann"), orcid }),
    entry({ name: oneOf("Lee, Ann"), gnd }),
    entry({ family_name: text }),
  ),
  contributors: entry({ organization: text, role: oneOf("other", "cook"), affiliation: text }),
  license: fc.oneof(oneOf("MIT", "Pond"), entry({ title: oneOf("Ours", { de: "Unsere" }), link: url })),
  identifiers: workId,
  related: entry({ id: workId, relation: oneOf("cites", "cites", "isRelatedTo") }),
  funding: fc.oneof(oneOf("10.13039/999::1", "::1"), entry({ funder: text, award: entry({ number: text, url }) })),
  locations: entry({ geometry }),
  thesis: entry({ date_defended: date }),
  meeting: entry({ title: text, url }),
};

/** The first of the values that `check` passes with nothing to say. */
async function firstPassed(key, values) {
  for (const value of values) {
    const { problems } = await checkRecord([BASE, { [key]: value }], { profile: client.profile });
    if (problems.length === 0) return { [key]: value };
  }
  return {};
}

test("what `check` passes, the server stores whole and publishes", async () => {
  const candidates = entry(
    Object.fromEntries(
      Object.entries(EDGE_CASES).map(([key, value]) => [key, fc.array(value, { minLength: 3, maxLength: 3 })]),
    ),
  );
  const fieldsTried = new Set();
  await fc.assert(
    fc.asyncProperty(candidates, async (valuesByKey) => {
      const passed = await Promise.all(Object.entries(valuesByKey).map(([key, values]) => firstPassed(key, values)));
      for (const key of passed.flatMap(Object.keys)) fieldsTried.add(key);
      const { record } = await checkRecord([
        BASE,
        { title: uniqueTitle(), metadata_only: true, access: "restricted" },
        ...passed,
      ]);
      const { draft, dropped } = await client.drafts.save(undefined, record);
      expect(dropped).toEqual([]);
      const published = await client.drafts.publish(draft);
      expect(differingFields(record, { ...toBody(published), pids: {} })).toEqual([]);
    }),
    { seed: 15, numRuns: Number(process.env.CHECK_RUNS ?? 12), endOnFailure: true },
  );
  expect([...fieldsTried].sort()).toEqual(Object.keys(EDGE_CASES).sort());
}, 600_000);

test("an affiliation that the server does not know by its ROR id is sent by its name", async () => {
  const affiliation = [
    { ror: "0zzzzzz00", name: "Pond Institute" },
    { ror: "01ggx4157", name: "CERN" },
  ];
  const { valid, record, problems } = await checkRecord([BASE, { creators: { name: "Lee, Ann", affiliation } }], {
    session: client.session,
  });
  expect(record.metadata.creators[0].affiliations).toEqual([{ name: "Pond Institute" }, { id: "01ggx4157" }]);
  expect(problems).toMatchObject([{ code: "name_used_instead", severity: "warning" }]);
  expect(valid).toBe(true);
});
