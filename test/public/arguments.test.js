import { expect, test } from "vitest";
import { checkRecord, createClient, InputError, profileFor, toBody } from "../../src/index.js";

const SECRET = "patient-4711";
const client = createClient({ url: "https://repo.test", token: "a-token", fetch: expect.unreachable });

/** Every method of `holder` and of the resources on it, by its dotted name. */
function methodsOf(holder, prefix = "") {
  const methods = [];
  for (let type = Object.getPrototypeOf(holder); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    const names = Object.getOwnPropertyNames(type).filter((name) => name !== "constructor");
    for (const name of names.filter((each) => typeof holder[each] === "function")) {
      methods.push([prefix + name, (...given) => holder[name](...given)]);
    }
  }
  const resources = Object.entries(holder).filter(
    ([name, value]) => typeof value === "object" && !["session", "profile"].includes(name),
  );
  return [...methods, ...resources.flatMap(([name, resource]) => methodsOf(resource, `${prefix}${name}.`))];
}

const methods = methodsOf(client).filter(([name]) => name !== "connection");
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

test("every method refuses a first argument of the wrong kind, without repeating it", async () => {
  expect(methods.length).toBeGreaterThan(100);
  const functions = Object.entries({ checkRecord, createClient, profileFor, toBody });
  for (const [name, call] of [...methods, ...functions]) {
    for (const wrong of WRONG) expectRefused(await failureOf(() => call(wrong)), name);
  }
});

test.each([
  ["bytes in place of a path", () => client.files.upload("abcde-12345", Buffer.from(SECRET)), "second argument"],
  ["a string as a switch", () => client.deposit({ meta: "record.yaml", publish: "false" }), "`publish`"],
  ["one override in place of a list", () => client.drafts.create({}, { set: `title=${SECRET}` }), "`set`"],
  ["a controller as its signal", () => client.me({ signal: new AbortController() }), "AbortSignal"],
  ["a forgotten await", () => client.drafts.publish(Promise.resolve({ id: SECRET })), "not awaited"],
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

/** The last word of the name of each method that only reads. */
const READING =
  /(^|\.)(get|getComment|list|listZip|current|search|mine|\w+Page|export|diff|check\w*|droppedFields|addresses|read|scan|verify|canChange|revisions|resolve|mayEdit|sharing|settings|me|find|roleIn|ofRecord|pending|wait|timeline|all|suggest|reasons|serverRelease)$/;

test("every call that writes refuses an unknown option", async () => {
  const record = { id: "abcde-12345", links: {} };
  const candidates = [record, "text", [], 1, client];
  for (const [name, call] of methods.filter(([each]) => !READING.test(each))) {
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

test("a search with wrong options fails when it is looped over", async () => {
  const loop = async () => {
    for await (const hit of client.records.search({ q: 4711 })) expect.unreachable(hit);
  };
  expectRefused(await failureOf(loop));
});
