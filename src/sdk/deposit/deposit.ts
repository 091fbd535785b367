import type { WritingSession } from "../session.js";
import { namesOfInputs } from "../transfer/sources/inputs.js";
import type { DepositOptions, DepositPreview, DepositResult } from "./types.js";

/** Every client has this method and most programs never call it, so its code is loaded only now. */
export async function deposit(
  session: WritingSession,
  options: DepositOptions,
): Promise<DepositResult | DepositPreview> {
  // This comes before the first wait, because it keeps a stream that fails meanwhile from ending the process.
  namesOfInputs([options.paths ?? []].flat());
  const { runDeposit } = await import("./attempt.js");
  return runDeposit(session, options);
}
