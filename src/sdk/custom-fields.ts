/** A custom field that one instance has, beyond those of a stock InvenioRDM. */
export interface CustomFieldDefinition {
  /** Its key in `custom_fields`, such as `code:codeRepository`. */
  name: string;
  /** What the editor calls it. Default: its name. */
  label?: string;
  kind: "text" | "html" | "url" | "date" | "number" | "boolean" | "vocabulary";
  /** For the kind `vocabulary`, the name under `/api/vocabularies/`. */
  vocabulary?: string;
  /** Whether it holds a list of values. */
  multiple?: boolean;
}

export const ZENODO_SOFTWARE_FIELDS: CustomFieldDefinition[] = [
  { name: "code:codeRepository", label: "Repository URL", kind: "url" },
  {
    name: "code:programmingLanguage",
    label: "Programming language",
    kind: "vocabulary",
    vocabulary: "code:programmingLanguages",
    multiple: true,
  },
  {
    name: "code:developmentStatus",
    label: "Development status",
    kind: "vocabulary",
    vocabulary: "code:developmentStatus",
  },
];
