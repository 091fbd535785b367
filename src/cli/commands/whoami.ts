import { type Define, examples } from "../program.js";
import { describeUser } from "../settings/account.js";

export const define: Define = (command, context) => {
  command.action(async () => {
    const client = await context.client();
    const user = await client.me({ signal: context.signal });
    context.out.result({ url: client.url, id: user.id, email: user.email }, `${describeUser(user)} on ${client.url}`);
  });
  examples(command, "repo whoami", "repo whoami --json");
};
