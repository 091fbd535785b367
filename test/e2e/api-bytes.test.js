import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

const BINARY = Buffer.concat([Buffer.from([0x89, 0xff, 0x00, 0x1b, 0x0d, 0x0a]), randomBytes(200_000)]);

eachServer("any request", (server) => {
  /** A draft with one pending file, and the path of that file. */
  async function pendingFile(key) {
    const client = server.client();
    const { id } = await client.drafts.create({ title: uniqueTitle() });
    await client.api("POST", `/api/records/${id}/draft/files`, { json: [{ key }] });
    return { client, file: `/api/records/${id}/draft/files/${key}` };
  }

  test.each([
    ["a binary file", "logo.png", BINARY, "@logo.png"],
    ["standard input", "logo.png", BINARY, "@-"],
    ["a JSON file with its own spacing", "data.json", Buffer.from('{ "token" :1.10 }\r\n\r\n'), "@data.json"],
    ["text in Latin-1", "notes.txt", Buffer.from("Müller\r\n", "latin1"), "@notes.txt"],
  ])("passes %s through unchanged, both ways", async (_, key, content, data) => {
    const { file } = await pendingFile(key);
    const options = { server, cwd: folder({ [key]: content }), stdin: content };
    expect((await repo(["api", "PUT", `${file}/content`, "-d", data], options)).code).toBe(0);
    expect((await repo(["api", "POST", `${file}/commit`], options)).json.size).toBe(content.length);
    expect((await repo(["api", "GET", `${file}/content`], options)).bytes.equals(content)).toBe(true);
  });

  test("takes and gives bytes in the SDK, and keeps them out of a terminal", async () => {
    const { client, file } = await pendingFile("logo.png");
    await client.api("PUT", `${file}/content`, { body: Readable.from([BINARY]), size: BINARY.length });
    await client.api("POST", `${file}/commit`);
    expect(BINARY.equals((await client.api("GET", `${file}/content`)).bytes)).toBe(true);
    expect(BINARY.equals(await buffer((await client.apiStream("GET", `${file}/content`)).body))).toBe(true);
    expect(await repo(["api", "GET", `${file}/content`], { server, tty: true })).toMatchObject({ code: 2, stdout: "" });
    const { json } = await repo(["api", "GET", `${file}/content`, "--json"], { server });
    expect(json).toEqual({ status: 200, base64: BINARY.toString("base64") });
  });
});
