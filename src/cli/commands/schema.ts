import { recordJsonSchema } from "../../sdk/metadata/write.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command.action(async () => {
    const schema = await recordJsonSchema();
    context.out.result(schema, JSON.stringify(schema, null, 2));
  });
  examples(command, "repo schema > record.schema.json");
};
