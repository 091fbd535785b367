import { expect, test } from "vitest";
import { bypassesProxy, parseProxy } from "../../src/sdk/http/proxy.js";

test.each([
  ["proxy.test:3128", "http://proxy.test:3128/", undefined, undefined],
  ["http://anna@proxy.test", "http://proxy.test/", "anna", ""],
  ["http://anna:100%sure@proxy.test", "http://proxy.test/", "anna", "100%sure"],
  ["http://anna:p%40ss%25@proxy.test", "http://proxy.test/", "anna", "p@ss%"],
  ["https://LAB\\anna:a#b/c?d:e@f@proxy.test:8443/", "https://proxy.test:8443/", "LAB\\anna", "a#b/c?d:e@f"],
  ["socks5h://[::1]:1080", "socks5://[::1]:1080", undefined, undefined],
])("the proxy %s is read as curl users mean it", (typed, address, username, password) => {
  const proxy = parseProxy(typed);
  expect([proxy.url.href, proxy.username, proxy.password]).toEqual([address, username, password]);
});

test.each([
  ["socks4://proxy.test", "socks4 proxy is not supported"],
  ["http://wpad.test/proxy.pac", "(PAC), which is not supported"],
  ["http://anna:secret@", "not one that can be used"],
])("the proxy %s is refused by name", (typed, words) => expect(() => parseProxy(typed)).toThrow(words));

test.each([
  ["10.0.0.0/8", "10.20.30.40", true],
  ["10.0.0.0/8", "11.0.0.1", false],
  ["localhost, 192.168.1.0/24", "192.168.1.7:8443", true],
  ["fd00::/8", "[fd12::1]", true],
  ["::1", "[::1]", true],
  ["10.0.0.0/99", "10.0.0.1", false],
  ["10.0.0.0/8", "data.example.org", false],
  ["example.org", "data.example.org", true],
  [".example.org", "example.org", true],
  ["*.EXAMPLE.org", "data.example.org", true],
  ["example.org", "badexample.org", false],
  ["example.org:8443", "example.org", false],
  ["example.org:443", "example.org", true],
  ["other.test,*", "example.org", true],
  ["", "example.org", false],
])("NO_PROXY=%s and the server %s: %s", (list, host, bypasses) => {
  expect(bypassesProxy(new URL(`https://${host}`), list)).toBe(bypasses);
});
