// The rules are few, and each matches only what is a secret beyond doubt, so that ordinary data and notebooks pass.
import { readFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { Session } from "../../session.js";

/** A text shorter than this is no real token, and could stand in any file by chance. */
const MIN_TOKEN_LENGTH = 12;

/** Between a key's first line and its content there may be line breaks, escaped or not, quotes and a few headers. */
const PEM_KEY =
  /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"',+]|\\{1,2}[nr]|[\w-]{1,20}: [^\n\\]{1,80}){0,120}?[A-Za-z0-9+/]{60}/;

const SECRETS: [name: string, pattern: RegExp][] = [
  ["a private key", PEM_KEY],
  ["a private key", /Private-Lines: \d+\s+[A-Za-z0-9+/]{40}|AGE-SECRET-KEY-1[A-Z0-9]{58}/],
  ["a GitHub token", /gh[pousr]_[A-Za-z0-9]{36}\b|github_pat_\w{82}\b/],
  ["a GitLab token", /glpat-[\w-]{20,}/],
  ["a Hugging Face token", /hf_[A-Za-z]{34}\b/],
  ["an npm token", /npm_[A-Za-z0-9]{36}\b/],
  ["a PyPI token", /pypi-AgEIcHlwaS5vcmc[\w-]{50,}/],
  ["a Slack token", /xox[bp]-\d{10,}-[\dA-Za-z-]{30,}/],
  ["an OpenAI key", /sk-[\w-]{20,80}T3BlbkFJ[\w-]{20,}/],
  ["an Anthropic key", /sk-ant-[a-z]+\d\d-[\w-]{80,}/],
  [
    "an AWS secret key",
    /(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)[\s\\"'\]]{0,6}[=:][\s\\"']{0,6}[A-Za-z0-9/+]{40}(?![\w/+])/,
  ],
];

const ANY_SECRET = new RegExp(SECRETS.map(([, { source }]) => `(${source})`).join("|"), "g");

/** Manuals show tokens such as `ghp_xxxx…`, or ones that say EXAMPLE. */
const PLACEHOLDER = /([xX0])\1{7}|EXAMPLE/;

const StoredTokens = z.object({ profiles: z.record(z.string(), z.object({ token: z.string().optional() })) });

/** The tokens in use, and those that `repo login` has stored for any server. */
export function ownTokens({ http, configDir }: Session): string[] {
  let stored: (string | undefined)[] = [];
  try {
    const { profiles } = StoredTokens.parse(JSON.parse(readFileSync(path.join(configDir, "config.json"), "utf8")));
    stored = Object.values(profiles).map(({ token }) => token);
  } catch {
    // A program that uses the SDK need not have settings at all.
  }
  return [...http.secrets, ...stored].flatMap((token) => (token && token.length >= MIN_TOKEN_LENGTH ? token : []));
}

/** What the first secret in this text is, and on which line it stands. */
export function findSecret(text: string, tokens: readonly string[]): { name: string; line: number } | undefined {
  const found = (name: string, index: number) => ({ name, line: text.slice(0, index).split("\n").length });
  const own = tokens.map((token) => text.indexOf(token)).find((index) => index >= 0);
  if (own !== undefined) return found("your access token for a repository", own);
  for (const match of text.matchAll(ANY_SECRET)) {
    const [name = ""] = SECRETS[match.indexOf(match[0], 1) - 1] ?? [];
    if (!PLACEHOLDER.test(match[0])) return found(name, match.index);
  }
  return undefined;
}
