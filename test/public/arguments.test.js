import { expect, test } from "vitest";
import { createClient, InputError } from "../../src/index.js";
import { methodsOf } from "../support/methods.js";

const SECRET = "patient-4711";
const client = createClient({ url: "https://repo.test", token: "a-token", fetch: expect.unreachable });

/** The last word of the name of each method that only reads. */
const READING =
  /(^|\.)(get|getComment|list|listZip|current|search|mine|\w+Page|export|diff|check\w*|droppedFields|addresses|read|scan|verify|canChange|revisions|resolve|mayEdit|sharing|settings|me|find|roleIn|ofRecord|pending|wait|timeline|all|suggest|reasons|serverRelease|connection)$/;
const writingMethods = methodsOf(client).filter(([name]) => !READING.test(name));
const WRONG = [4711, true, null, Buffer.from(SECRET), [[SECRET]], Promise.resolve(SECRET), () => SECRET];

async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    return error;
  }
}

function expectRefused(error, name) {
  expect(error, name).toBeInstanceOf(InputError);
  expect(error.code, name).toBe("bad_argument");
  expect(`${error.message} ${error.hint}`).not.toMatch(/4711/);
}

test("every call that writes refuses a first argument of the wrong kind, without repeating it", async () => {
  expect(writingMethods.length).toBeGreaterThan(50);
  for (const [name, call] of [...writingMethods, ["createClient", createClient]]) {
    for (const wrong of WRONG) expectRefused(await failureOf(() => call(wrong)), name);
  }
});

test.each([
  ["bytes in place of a path", () => client.files.upload("abcde-12345", Buffer.from(SECRET)), "second argument"],
  ["a string as a switch", () => client.deposit({ meta: "record.yaml", publish: "false" }), "`publish`"],
  ["one override in place of a list", () => client.drafts.create({}, { set: `title=${SECRET}` }), "`set`"],
  [
    "a controller as its signal",
    () => client.dois.reserve("abcde-12345", { signal: new AbortController() }),
    "AbortSignal",
  ],
  ["a forgotten await", () => client.drafts.publish(Promise.resolve({ id: SECRET })), "not awaited"],
  ["a forgotten await in a read", () => client.records.get(Promise.resolve({ id: SECRET })), "not awaited"],
  ["a number as the token", () => createClient({ url: "https://repo.test", token: 4711 }), "`token`"],
])("%s is named", async (name, call, words) => {
  const error = await failureOf(call);
  expectRefused(error, name);
  expect(error.message).toContain(words);
});

test("a misspelt dry run is refused, with the right name", async () => {
  const error = await failureOf(() => client.deposit({ meta: "record.yaml", publish: true, dry_run: true }));
  expectRefused(error);
  expect(error.message).toMatch(/no option `dry_run`\. Did you mean .dryRun.\?/);
});

test("every call that writes refuses an unknown option", async () => {
  const record = { id: "abcde-12345", links: {} };
  const candidates = [record, "text", [], 1, client];
  for (const [name, call] of writingMethods) {
    const given = Array(5).fill({ surely: true });
    let { message } = await failureOf(() => call(...given));
    // The error says which argument is of the wrong kind, so the right ones can be found by trying.
    for (const [position, ordinal] of ["first", "second", "third"].entries()) {
      for (const candidate of candidates) {
        if (!message.startsWith(`The ${ordinal} argument`)) break;
        given[position] = candidate;
        ({ message } = await failureOf(() => call(...given)));
      }
    }
    expect(message, name).toMatch(/has no option `surely`/);
  }
});
