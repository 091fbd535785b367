import type { AdviceTable } from "./table.js";

type Params = Record<string, string | number>;

function howToLogIn({ tokenPage }: Params): string | undefined {
  return tokenPage ? `Make a token at ${tokenPage}, then run \`repo login\` or set INVENIO_TOKEN.` : undefined;
}

/** Only an error that ended a long outage says how long it waited. */
function afterOutage({ waitedSeconds }: Params): string | undefined {
  if (waitedSeconds === undefined) return undefined;
  return "Run it again when the server is back, and it continues. --retry-for 2h would wait longer.";
}

function afterStall(params: Params): string | undefined {
  // An upload that names a size to split at has advice of its own.
  if (params.split !== undefined) return undefined;
  return afterOutage(params) ?? "Run it again to continue. On a very slow line, raise --timeout.";
}

/** Advice about the server, the token and the network. */
export const CONNECTION_ADVICE: AdviceTable = {
  other_server: "Give a path such as /api/records. For another server, name it with --url.",
  no_token: howToLogIn,
  bad_token: howToLogIn,
  unreachable: afterOutage,
  connection_lost: afterOutage,
  server_error: afterOutage,
  bad_answer: afterOutage,
  stalled: afterStall,
};
