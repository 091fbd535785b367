import { beforeEach, describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/sdk/errors.js";
import { refuse } from "../../src/sdk/rules/reasons.js";
import { enforce } from "../../src/sdk/rules/refusal.js";
import {
  chooseLocale,
  isKnownLocale,
  loadLocale,
  localeFolders,
  serverLocale,
  showAgo,
  showDate,
  showSize,
  t,
  textByCode,
} from "../../src/tui/i18n.js";
import { errorText, refusalText } from "../../src/tui/wording.js";

beforeEach(() => loadLocale("en-US"));

describe("choosing the language", () => {
  const env = { LC_ALL: "fr_FR.UTF-8", LC_MESSAGES: "it_IT", LANG: "sv_SE.UTF-8@euro" };
  test.each([
    [["de", "ja"], env, "de"],
    [[undefined, "ja"], env, "ja"],
    [[], env, "fr-FR"],
    [[], { ...env, LC_ALL: "" }, "it-IT"],
    [[], { LANG: env.LANG }, "sv-SE"],
    [[], { ...env, LC_ALL: "C.UTF-8" }, "en-US"],
    [[], { LANG: "POSIX" }, "en-US"],
    [["../de"], {}, "en-US"],
    [["de\r\nX-Header: 1"], {}, "en-US"],
    [[], {}, "en-US"],
  ])("%j with %j is %s", (asked, variables, tag) => expect(chooseLocale(asked, variables)).toBe(tag));

  test.each([
    ["pt-BR", ["pt_BR", "pt", "en_US"]],
    ["de-AT", ["de_AT", "de", "de_DE", "en_US"]],
    ["zh", ["zh_CN", "zh", "en_US"]],
    ["zh-SG", ["zh_SG", "zh", "zh_CN", "en_US"]],
    ["zh-TW", ["zh_TW", "zh", "en_US"]],
  ])("%s looks in %j", (tag, folders) => expect(localeFolders(tag)).toEqual(folders));

  test.each([
    ["nb_NO.UTF-8", "no", "no"],
    ["nn", "no", "no"],
    ["no", "no", "no"],
    ["zh-Hant", "zh_TW", "zh-TW"],
    ["zh_HK", "zh_TW", "zh-TW"],
    ["zh-Hans-SG", "zh_CN", "zh-CN"],
    ["iw_IL", "he", "he-IL"],
    ["in", "id", "id"],
    ["sr_RS@latin", "sr", "sr-RS"],
  ])("%s finds the folder %s, and is %s to the server", (typed, folder, forServer) => {
    const tag = chooseLocale([typed], {});
    expect(localeFolders(tag)).toContain(folder);
    expect(serverLocale(tag)).toBe(forServer);
  });

  test("tells a locale that has a catalogue from one that has none", async () => {
    const typed = ["de_AT", "en_GB", "C.UTF-8", "zu", "klingon", "../de"];
    expect(await Promise.all(typed.map(isKnownLocale))).toEqual([true, true, true, false, false, false]);
  });

  test("a language with no catalogue is English throughout", async () => {
    await loadLocale("zu-ZA");
    expect([t("frame.cancel"), showDate("2031-01-02")]).toEqual(["Cancel", "Jan 2, 2031"]);
  });
});

describe("texts", () => {
  test("fall back to the SDK's reason for a refusal that has none", () => {
    expect(refusalText({ code: "unheard_of", reason: "The moon is full." })).toBe("The moon is full.");
  });

  test("take their plural form from the count", () => {
    expect([1, 1200].map((count) => t("share.person.added", { count }))).toEqual([
      "1 person added.",
      "1,200 people added.",
    ]);
    expect(refusalText(refuse("grace_period_over", { days: 1 }))).toContain("for 1 day can");
  });

  test("keep a user's text as text", () => {
    const name = "<b>$& {{name}} $t(frame.quit)\u001b[2J";
    expect(t("share.removed", { name })).toBe("Removed: <b>$& {{name}} $t(frame.quit)");
  });

  test("by code are missing where the code or one of its values is", () => {
    expect([textByCode("error.unheard_of"), textByCode("error.file_changed")]).toEqual([undefined, undefined]);
  });

  test("word a thrown refusal, but not another error of the same code", () => {
    const thrown = vi.fn(enforce);
    expect(() => thrown(refuse("no_files"))).toThrow();
    expect(errorText(thrown.mock.results[0].value)).toBe(t("refusal.no_files"));
    expect(errorText(new InputError("no_files", "data/ yields no files."))).toBe("data/ yields no files.");
  });
});

describe("formats", () => {
  test.each([
    [0, "0 bytes"],
    [1, "1 byte"],
    [1500, "1.5 kB"],
    [999_999, "1 MB"],
    [1e10, "10 GB"],
  ])("%d bytes are %s", (bytes, text) => expect(showSize(bytes)).toBe(text));

  test("a day is the same day west of Greenwich, and what is no day stays", () => {
    vi.stubEnv("TZ", "America/Los_Angeles");
    expect(["2031-01-01", "2020/2024", "2024-11"].map(showDate)).toEqual(["Jan 1, 2031", "2020/2024", "2024-11"]);
    expect(showAgo("2024-11-30T10:00:00", Date.parse("2024-11-30T12:30:00Z"))).toBe("2 hours ago");
    vi.unstubAllEnvs();
  });

  test("follow the region", async () => {
    await loadLocale("en-GB");
    expect(showDate("2031-01-02")).toBe("2 Jan 2031");
  });
});
