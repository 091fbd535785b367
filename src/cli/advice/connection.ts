import type { AdviceTable } from "./table.js";

/** Advice about the server, the token and the network. */
export const CONNECTION_ADVICE: AdviceTable = {};
