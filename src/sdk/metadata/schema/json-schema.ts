import type { FieldProfile } from "../fields/look-up.js";
import { mapValues } from "../values/objects.js";
import { fileShape } from "./record-file.js";
import type { Scalar, Shape } from "./shapes.js";

type JsonSchema = Record<string, unknown>;

function scalarSchema(scalar: Scalar): JsonSchema {
  if (scalar.type === "choice") return { type: "string", enum: scalar.choices };
  return scalar.type === "text" ? { type: ["string", "number"] } : { ...scalar };
}

const anyOf = (options: JsonSchema[]): JsonSchema => (options.length > 1 ? { anyOf: options } : (options[0] ?? {}));

/** The record file's JSON Schema, for editors. */
export function jsonSchema(profile?: FieldProfile): JsonSchema {
  const definitions: Record<string, JsonSchema> = {};

  /** The kinds of value that a shape takes, `null` aside. */
  function valueSchemas({ scalar, list, keys, anyKey }: Shape): JsonSchema[] {
    const map = () => ({
      type: "object",
      ...(keys && { properties: mapValues(keys, schemaOf) }),
      additionalProperties: anyKey ? schemaOf(anyKey) : false,
    });
    if (!list) return [...(scalar ? [scalarSchema(scalar)] : []), ...(keys || anyKey ? [map()] : [])];
    const entry = schemaOf(list);
    const hasOwnKeys = keys !== undefined && keys !== list.keys;
    return [...(scalar || keys ? [entry] : []), { type: "array", items: entry }, ...(hasOwnKeys ? [map()] : [])];
  }

  function schemaOf(shape: Shape): JsonSchema {
    if (shape.ignored) return { readOnly: true };
    const { id, help, clearable } = shape;
    if (id) definitions[id] ??= anyOf(valueSchemas(shape));
    const options = id ? [{ $ref: `#/definitions/${id}` }] : valueSchemas(shape);
    const schema = anyOf(clearable ? [...options, { type: "null" }] : options);
    if (!help) return schema;
    // Draft 7 ignores whatever stands beside a reference.
    return { description: help, ...("$ref" in schema ? { allOf: [schema] } : schema) };
  }

  const file = schemaOf(fileShape(profile));
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "Record file of rdm-repo", ...file, definitions };
}
