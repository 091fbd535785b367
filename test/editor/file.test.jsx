import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { KEY, openEditor, SAVE, shortcut, times } from "./open-editor.jsx";

const { enter, space, tab, down, escape: esc } = KEY;
const FILE = `# Checked by the harbour office
title: Tide gauges  # as in the grant
type: dataset
publisher: Observatory
version: 1.10
creators:
  - name: Carberry, Josiah
`;

async function openFile(text = FILE, options) {
  const file = path.join(folder(text ? { "record.yaml": text } : {}), "record.yaml");
  const screen = await openEditor(undefined, { file }, options);
  const saved = async () => {
    await screen.press(SAVE);
    await screen.see("Saved");
    return (await checkRecord([file])).record;
  };
  return { screen, file, saved, text: () => readFileSync(file, "utf8") };
}

describe("editing a record file with no server", () => {
  test("changes one line and keeps the rest as it was typed", async () => {
    const { screen, saved, text } = await openFile();
    await screen.press(", 北海 q", enter);
    await screen.see("Tide gauges, 北海 q", "unsaved");
    await saved();
    expect(text()).toMatch(/^# Checked by the harbour office\ntitle: Tide gauges, 北海 q +# as in the grant\n/);
    expect(text().split("\n").slice(2)).toEqual(FILE.split("\n").slice(2));
    await screen.gone("unsaved");
  });

  test("takes typing and a paste with no key before them, and Esc keeps both", async () => {
    const { screen, saved } = await openFile("");
    await screen.press("Quick survey 2", KEY.paste(" of the\nsea\n"), esc);
    expect((await saved()).metadata.title).toBe("Quick survey 2 of the sea");
  });

  test("makes a file that does not exist yet, from the built-in vocabularies", async () => {
    const { screen, file, saved } = await openFile("");
    expect(screen.text()).not.toContain("✗");
    await screen.press("Fresh start", enter, "datas", enter);
    await screen.see(/Resource type.*Dataset/);
    await screen.press(enter, enter, space);
    await screen.see("Recommended");
    await screen.press("bsd-3-clause", enter);
    await screen.see(/Licences.*BSD-3-CLAUSE/);
    expect(existsSync(file)).toBe(false);
    expect((await saved()).metadata).toMatchObject({
      title: "Fresh start",
      resource_type: { id: "dataset" },
      rights: [{ id: "bsd-3-clause" }],
    });
    await screen.see("People ✗1");
  });

  test("adds people one after another, refuses a wrong ORCID, and reorders with the arrows", async () => {
    const { screen, saved } = await openFile();
    await screen.press(...shortcut("2"), "Curie");
    await screen.see("Family name");
    await screen.press(tab, "Marie", tab, "0000-0002-1825-0098", SAVE);
    await screen.see("check digit");
    await screen.press(KEY.backspace, "7", tab);
    await screen.press("Sorbonne", enter);
    await screen.see("✓ Sorbonne");
    await screen.press(esc, ...times(4, tab), enter);
    await screen.see("Added");
    await screen.press(KEY.up, KEY.right, tab, "CERN", SAVE);
    await screen.see(/Creators \*/, "CERN");
    await screen.press(space, KEY.end, ...times(3, tab), enter, KEY.up, KEY.up, enter, esc);
    expect((await saved()).metadata.creators).toEqual([
      { person_or_org: { type: "organizational", name: "CERN" } },
      { person_or_org: { type: "personal", family_name: "Carberry", given_name: "Josiah" } },
      {
        person_or_org: {
          type: "personal",
          family_name: "Curie",
          given_name: "Marie",
          identifiers: [{ scheme: "orcid", identifier: "0000-0002-1825-0097" }],
        },
        affiliations: [{ name: "Sorbonne" }],
      },
    ]);
  });

  test("takes a pasted description of several paragraphs as Markdown", async () => {
    const { screen, saved } = await openFile();
    await screen.press(...times(3, down), space);
    await screen.see("Markdown");
    await screen.press(KEY.paste("Hourly **levels**.\r\rq < 3"), esc);
    expect((await saved()).metadata.description).toBe("<p>Hourly <strong>levels</strong>.</p>\n<p>q &lt; 3</p>");
  });

  test("hands a description to $EDITOR", async () => {
    const { screen, saved } = await openFile(`${FILE}description: Old text\n`, {
      env: { EDITOR: "sed -i.bak s/Old/New/" },
    });
    await screen.press(...times(3, down), KEY.ctrl("o"));
    await screen.see("New text");
    expect((await saved()).metadata.description).toBe("<p>New text</p>");
  });

  test("fills in related works, a journal, an embargo, a DOI and shares", async () => {
    const { screen, saved, text } = await openFile();
    await screen.press(...shortcut("5"), down, space);
    await screen.see("Relation *");
    await screen.press("supplement to", enter);
    await screen.press("https://doi.org/10.1234/abcd");
    await screen.see("Automatic: DOI");
    await screen.press(SAVE);
    await screen.see(/Related works.*supplement/i);
    await screen.press(...shortcut("6"), space);
    await screen.see("ISSN");
    await screen.press("Tides", tab, "1234", SAVE);
    await screen.see("not a valid ISSN");
    await screen.press(KEY.ctrl("u"), SAVE);
    await screen.see(/Journal +• Tides/);
    await screen.press(...shortcut("7"), enter, "doi:10.9999/own", enter);
    await screen.see("(•) Yes, I already have one");
    await screen.press(...shortcut("8"), ...times(3, down), enter, down, enter, "2001-01-01", SAVE);
    await screen.see("not in the future");
    await screen.press(KEY.ctrl("u"), "2099-01-01", SAVE);
    await screen.see("Embargoed (files-only)");
    await screen.press(down, space);
    await screen.see("Level");
    await screen.press("colleague", tab, KEY.right, SAVE);
    await screen.see("colleague · Can preview");
    expect(await saved()).toMatchObject({
      metadata: {
        related_identifiers: [{ relation_type: { id: "issupplementto" }, scheme: "doi", identifier: "10.1234/abcd" }],
      },
      custom_fields: { "journal:journal": { title: "Tides" } },
      pids: { doi: { provider: "external", identifier: "10.9999/own" } },
      access: { record: "public", files: "restricted", embargo: { active: true, until: "2099-01-01" } },
    });
    expect(text()).toContain("colleague: preview");
  });

  test("shows a key that it does not know with its line, and leaves it in the file", async () => {
    const { screen, saved, text } = await openFile(`${FILE}licnese: MIT\n`);
    await screen.press(...shortcut("!"));
    await screen.see("Line 8", "licnese");
    await screen.press(...shortcut("1"), "!", enter);
    await saved();
    expect(text()).toContain("licnese: MIT");
  });

  test("merges with what another program wrote meanwhile", async () => {
    const { screen, file, saved } = await openFile();
    await screen.press(" 2", enter);
    writeFileSync(file, FILE.replace("1.10", "2.0"));
    expect((await saved()).metadata).toMatchObject({ title: "Tide gauges 2", version: "2.0" });
    await screen.see("someone else meanwhile: Version");
  });

  test("asks before leaving, and offers the work next time", async () => {
    const { screen, file, text } = await openFile();
    await screen.press(" later", enter, ...shortcut("q"));
    await screen.see("Not saved: Title.");
    await screen.press(KEY.right, enter);
    await expect.poll(() => screen.closed).toBe(true);
    expect(text()).toBe(FILE);
    const again = await openEditor(undefined, { file });
    await again.see("Unsaved work");
    await again.press(enter);
    await again.see(/Title \* +• Tide gauges later/);
  });

  test("Ctrl+Z undoes a removal and says so, and Ctrl+Y does it again", async () => {
    const { screen } = await openFile();
    await screen.press(...shortcut("2"), KEY.delete);
    await screen.see(/People +✗1/);
    await screen.press(KEY.ctrl("z"));
    expect(await screen.see("Carberry", "Undone: Creators")).not.toContain("unsaved");
    await screen.press(KEY.ctrl("y"));
    await screen.see(/People +✗1/, "Redone: Creators");
  });

  test("draws 3,000 creators with wide names inside the window, at any size", async () => {
    const names = Array.from({ length: 2999 }, (_, n) => `  - name: 山田${n}, 太郎🌊\n`).join("");
    const { screen } = await openFile(FILE + names);
    const expectToFit = (columns, rows) => {
      const lines = screen.text().split("\n");
      expect(lines.length).toBeLessThan(rows);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
    };
    await screen.press(...shortcut("2"));
    await screen.see("山田5,", /and 2,99\d others/);
    for (const [columns, rows] of [
      [140, 40],
      [50, 14],
      [80, 24],
    ]) {
      await screen.resize(columns, rows);
      expectToFit(columns, rows);
    }
    await screen.press(space, "/", "田1234", enter);
    await screen.see(/❯ +山田1234/, "1,236/3,000");
    expectToFit(80, 24);
  });
});

describe("repo edit", () => {
  test("names the scriptable commands where there is no terminal", async () => {
    const { code, stderr } = await repo(["edit", "record.yaml"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("repo deposit")]);
  });

  test("refuses a file that it could not write back", async () => {
    const { code, stderr } = await repo(["edit", "CITATION.cff"], { cwd: folder({ "CITATION.cff": "title: x" }) });
    expect([code, stderr]).toEqual([2, expect.stringContaining("repo init")]);
  });

  test("refuses --new beside a record", async () => {
    const { code, stderr } = await repo(["edit", "abcde-12345", "--new"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("takes no record")]);
  });
});
