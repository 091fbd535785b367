import { describe, expect, test } from "vitest";
import { checkRecord, readAuthors } from "../../src/index.js";
import { partyName } from "../../src/sdk/metadata/values/names.js";
import { orcidNumber, outsideServices } from "../support/outside-services.js";

async function read(...creators) {
  const { record, problems } = await checkRecord({ title: "Mites", type: "dataset", publisher: "Pond", creators });
  return { names: record.metadata.creators?.map(({ person_or_org }) => partyName(person_or_org)), problems };
}

describe("a name in a record file", () => {
  test.each([
    ["Example A", "Example, A."],
    ["Sample BC", "Sample, B. C."],
    ["van der Berg J.-P.", "van der Berg, J.-P."],
    ["Smith JA", "Smith, J. A."],
    ["Muster E, Test J", "Muster, E.", "Test, J."],
    ["E. Muster, J. K. Test", "Muster, E.", "Test, J. K."],
    ["Ada Example1*", "Example, Ada"],
    ["Bo Sample1,2", "Sample, Bo"],
    ["Sample, Bo¹,²", "Sample, Bo"],
    ["Eva Muster†", "Muster, Eva"],
    ["Ada K. Example", "Example, Ada K."],
    ["Bo van der Sample", "van der Sample, Bo"],
    ["John Smith Jr.", "Smith, John, Jr."],
    ["Jean DUPONT", "DUPONT, Jean"],
    ["García López, María José", "García López, María José"],
    ["Lloyd Webber, Mary Ann", "Lloyd Webber, Mary Ann"],
    ["pondfan99", "pondfan99"],
  ])("%s is read with no warning", async (typed, ...names) => {
    expect(await read(typed)).toEqual({ names, problems: [] });
  });

  test.each([
    ["Mary Ann Lee", '"Lee, Mary Ann" or "Ann Lee, Mary"'],
    ["Wei LI", '"LI, Wei" or "Wei, L. I."'],
    ["et al.", "people who are not named"],
    ["Example A et al", "people who are not named"],
    ["Example A, Sample B, et al.", "people who are not named"],
    [{ name: "Muster E, Test J" }, "not the name of one person"],
  ])("%j is an error", async (typed, message) => {
    expect((await read(typed)).problems).toMatchObject([
      { severity: "error", message: expect.stringContaining(message) },
    ]);
  });

  test("an empty author warns", async () => {
    const { problems } = await read("Example, Ada", null, "");
    expect(problems.map(({ code }) => code)).toEqual(["entry_empty", "entry_empty"]);
  });
});

/** Each author as one line, with a question mark where the name is a guess. */
async function authors(text, options) {
  const { data, problems } = await readAuthors(text, options);
  const guessed = problems.filter(({ code }) => code === "name_guessed").map(({ params }) => params.name);
  return data.creators.map((one) => {
    const name = one.organization ? `[${one.organization}]` : (one.name ?? partyName(one));
    return [name + (guessed.includes(name) ? "?" : ""), one.orcid, one.affiliation].flat().filter(Boolean).join(" | ");
  });
}

describe("a byline", () => {
  const TWO = ["Example, Ada | Pond University | Lake Institute", "Sample, Bo | Lake Institute"];
  test.each([
    "Ada Example1,2*, Bo Sample2\n1 Pond University\n2 Lake Institute\n* Corresponding author: ada@example.org",
    "Ada Example¹,² and Bo Sample²\r\n\r\n¹Pond University.\r\n²Lake Institute.",
    "Ada Example,1,2 Bo Sample,2\n1Pond University; 2Lake Institute",
    "Ada Example 1–2, Bo\nSample 2\n1. Pond\nUniversity\n2. Lake Institute",
    "Ada Exampleᵃ,ᵇ & Bo Sampleᵇ\nᵃ Pond University\nᵇ Lake Institute",
    "Ada Example a b, Bo Sample b\na Pond University\nb Lake Institute",
    "Authors: Dr Ada Example, PhD1,2; Bo Sample, MD2\nAffiliations\n1 Pond University\n2 Lake Institute",
    "Example, Ada (1,2); Sample, Bo (2)\n(1) Pond University\n(2) Lake Institute",
    "Ada Example1,2\nBo Sample2\n¹Pond University ²Lake Institute",
  ])("%j", async (text) => expect(await authors(text)).toEqual(TWO));

  test.each([
    ["Example, A., Sample, B. C., & Test, J.", ["Example, A.", "Sample, B. C.", "Test, J."]],
    ["Example A, Sample BC, Test J", ["Example, A.", "Sample, B. C.", "Test, J."]],
    ["Example, Ada and Sample, Bo", ["Example, Ada", "Sample, Bo"]],
    ["Ada Example, Bo Sample", ["Example, Ada", "Sample, Bo"]],
    ["Example, Ada, Sample, Bo", ["Example, Ada?", "Sample, Bo?"]],
    ["1. Ada Example\n2. García López, María José", ["Example, Ada", "García López, María José"]],
    ["Ada Example\nCentre for Ecology and Hydrology", ["Example, Ada", "[Centre for Ecology and Hydrology]"]],
    [
      "María José García Muster, Jo O’Test† and the Pond Consortium\n† These authors contributed equally.",
      ["García Muster, María José?", "O’Test, Jo", "[Pond Consortium]"],
    ],
    ["Ada Examplea,b, Bo Sampleb\naPond University\nbLake Institute", TWO.map((one) => one.replace(" |", "? |"))],
    [
      `Ada Example (https://orcid.org/${orcidNumber(1)})\nSample, Bo, ${orcidNumber(2)}`,
      [`Example, Ada | ${orcidNumber(1)}`, `Sample, Bo | ${orcidNumber(2)}`],
    ],
  ])("%j", async (text, expected) => expect(await authors(text)).toEqual(expected));

  test("a mark that no note explains warns", async () => {
    const { problems } = await readAuthors("Ada Example1,3\n1 Pond University");
    expect(problems).toMatchObject([{ code: "mark_unknown", params: { value: "3" } }]);
  });

  test.each(["", "Ada Example, Bo Sample et al.", "0000-0002-1825-0098", "word ".repeat(200_000)])(
    "text %# is refused",
    (text) => expect(readAuthors(text)).rejects.toMatchObject({ code: "no_authors" }),
  );

  test("an ORCID alone gets its name and current employer from ORCID", async () => {
    const { url: orcidApi } = await outsideServices();
    expect(await authors(orcidNumber(99), { orcidApi })).toEqual([
      `Lee, Mary Ann | ${orcidNumber(99)} | Lake Institute`,
    ]);
    await expect(readAuthors(orcidNumber(98), { orcidApi })).rejects.toMatchObject({ code: "unknown_orcid" });
  });
});
