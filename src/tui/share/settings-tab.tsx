import { isDeepStrictEqual } from "node:util";
import type { AccessSettings } from "../../sdk/endpoints/access.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { htmlToMarkdown } from "../../sdk/metadata/values/html-to-markdown.js";
import { markdownToHtml } from "../../sdk/metadata/values/markdown.js";
import { LINK_EXPIRATIONS } from "../../sdk/rules/sharing.js";
import { useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { showSpan, t } from "../i18n.js";
import { Form, type FormProps } from "../parts/form.js";
import { useRoom } from "../parts/page.js";
import type { TabProps } from "./tab.js";

export interface SettingsValues {
  users: boolean;
  guests: boolean;
  /** Markdown. */
  conditions: string;
  days: number;
}

interface SettingsProps extends TabProps {
  /** Kept by the screen, so that a look at another tab loses nothing. */
  unsaved?: SettingsValues;
  onUnsaved(values: SettingsValues | undefined): void;
  onCancel(): void;
}

function valuesOf(settings: AccessSettings): SettingsValues {
  const html = settings.accept_conditions_text ?? "";
  return {
    users: settings.allow_user_requests,
    guests: settings.allow_guest_requests,
    conditions: htmlToMarkdown(html) ?? htmlToText(html),
    days: settings.secret_link_expiration,
  };
}

function spanOf(days: number): string {
  if (days === 0) return t("share.never");
  if (days % 365 === 0) return showSpan(days / 365, "year");
  return days % 30 === 0 ? showSpan(days / 30, "month") : showSpan(days, "day");
}

/** The form for who may ask for the restricted files, and on what terms. Submitting gives the values as they were stored. */
export function settingsForm(ui: Ui, { client, sharing, write }: TabProps) {
  const saved = valuesOf(sharing.settings);
  const spans = [...new Set([...LINK_EXPIRATIONS, saved.days])];
  const fields: FormProps<SettingsValues>["fields"] = () => [
    { kind: "check", name: "users", label: t("share.settings.users") },
    { kind: "check", name: "guests", label: t("share.settings.guests") },
    {
      kind: "long",
      name: "conditions",
      label: t("share.settings.conditions"),
      placeholder: t("frame.optional"),
      help: t("share.settings.conditionsHelp"),
      rows: 4,
      extension: "md",
    },
    {
      kind: "choice",
      name: "days",
      label: t("share.settings.expiry"),
      help: t("share.settings.expiryHelp"),
      choices: spans.map((value) => ({ value, label: spanOf(value) })),
    },
  ];
  const submit = async (values: SettingsValues) => {
    // Only what was changed is sent, so that conditions written in the web form keep their HTML.
    const changed = <K extends keyof SettingsValues>(name: K) =>
      values[name] === saved[name] ? undefined : values[name];
    const conditions = changed("conditions")?.trim();
    const now = await write(async (signal) =>
      client.access.updateSettings(sharing.record, {
        allow_user_requests: changed("users"),
        allow_guest_requests: changed("guests"),
        accept_conditions_text: conditions && (await markdownToHtml(conditions)),
        secret_link_expiration: changed("days"),
        signal,
      }),
    );
    ui.flash(t("share.settings.saved"));
    return valuesOf(now);
  };
  return { initial: saved, intro: [t("share.settings.about")], fields, failure: t("share.settings.failed"), submit };
}

export function SettingsTab({ unsaved, onUnsaved, onCancel, ...tab }: SettingsProps) {
  const { submit, initial: saved, ...form } = settingsForm(useUi(), tab);
  const save = async (values: SettingsValues, { reset }: { reset(values: SettingsValues): void }) => {
    reset(await submit(values));
    onUnsaved(undefined);
  };
  return (
    <Form<SettingsValues>
      {...form}
      initial={unsaved ?? saved}
      actions={[{ label: t("frame.save"), run: save }]}
      onChange={(values) => onUnsaved(isDeepStrictEqual(values, saved) ? undefined : values)}
      onCancel={onCancel}
      height={useRoom().height - 1}
    />
  );
}
