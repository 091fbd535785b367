import { Box } from "ink";
import { useState } from "react";
import type { RepoClient } from "../../sdk/client.js";
import type { Grantee } from "../../sdk/endpoints/grants.js";
import { markdownToHtml } from "../../sdk/metadata/values/markdown.js";
import { GRANT_PERMISSIONS } from "../../sdk/rules/sharing.js";
import type { Permission } from "../../sdk/wire/permissions.js";
import { useKeys } from "../frame/hooks.js";
import { showList, t } from "../i18n.js";
import { Form, type FormProps } from "../parts/form.js";
import type { Choice } from "../parts/menu.js";
import { Dialog, useRoom } from "../parts/page.js";
import { Line } from "../parts/text.js";
import { Typeahead } from "../parts/typeahead.js";
import { levelChoice, type TabProps } from "./tab.js";

interface AddProps extends TabProps {
  type: Grantee["type"];
  /** Those who have access already. */
  holders: readonly Grantee[];
  /** Given how many were added. */
  close(added?: number): void;
}

interface Values {
  permission: Permission;
  notify: boolean;
  message: string;
}

/** What tells two of the same name apart. */
export function describeGrantee(grantee: Grantee): string {
  const details = grantee.type === "person" ? [grantee.username, grantee.affiliation] : [grantee.description];
  return details.filter(Boolean).join(" · ");
}

const among = (list: readonly Grantee[], { id }: Grantee) => list.some((other) => other.id === id);

export async function findGrantees(
  client: RepoClient,
  type: Grantee["type"],
  text: string,
  signal: AbortSignal,
): Promise<Grantee[]> {
  return type === "person"
    ? (await client.users.search(text, { signal })).map((user) => ({ type, ...user }))
    : (await client.groups.search(text, { signal })).map((group) => ({ type, ...group }));
}

export function granteeChoice(value: Grantee, holders: readonly Grantee[]): Choice<Grantee> {
  const disabled = among(holders, value) ? t("share.hasAccess") : undefined;
  return { value, label: value.name, detail: describeGrantee(value), disabled };
}

/** The form that gives one level to all who are `chosen`. */
export function grantForm({ client, sharing, write, type }: Omit<AddProps, "holders" | "close">, chosen: Grantee[]) {
  // A draft shows nothing to someone who can only view.
  const initial: Values = { permission: sharing.record.is_published ? "view" : "preview", notify: true, message: "" };
  const fields: FormProps<Values>["fields"] = ({ permission, notify }) => [
    {
      kind: "choice",
      name: "permission",
      label: t("share.access"),
      help: t(`share.allows.${permission}`),
      choices: GRANT_PERMISSIONS.map(levelChoice),
    },
    type === "person" && { kind: "check", name: "notify", label: t("share.person.notify") },
    type === "person" &&
      notify && {
        kind: "long",
        name: "message",
        label: t("frame.message"),
        placeholder: t("share.person.message"),
        extension: "md",
      },
  ];
  const submit = ({ permission, notify, message }: Values) =>
    write(async (signal) => {
      const mail = type === "person" && notify && { notify, messageHtml: await markdownToHtml(message) };
      await client.grants.add(sharing.record, chosen, { permission, ...mail, signal });
    });
  return { initial, fields, submit };
}

/** The search box, the two lines of names, and the gap under them. */
const FIXED_ROWS = 4;
const FORM_ROWS = 10;
const LEAST_LIST_ROWS = 2;

function Body(props: AddProps) {
  const { client, type, holders, close } = props;
  const room = useRoom();
  const [chosen, setChosen] = useState<Grantee[]>([]);
  const [searching, setSearching] = useState(true);
  useKeys([searching && { key: ["tab", "down", "shift+tab"], label: t("frame.next"), run: () => setSearching(false) }]);
  const search = async (text: string, signal: AbortSignal) => {
    const found = await findGrantees(client, type, text, signal);
    // With no text, the list shows those who are chosen, so that they can be dropped again.
    const listed = text ? found : [...chosen, ...found.filter((one) => !among(chosen, one))];
    return listed.map((one) => granteeChoice(one, holders));
  };
  const { submit, ...form } = grantForm(props, chosen);
  const add = (values: Values) => submit(values).then(() => close(chosen.length));
  const names = (list: readonly Grantee[]) => ({ names: showList(list.map(({ name }) => name)) || "—" });
  const spare = room.height - FIXED_ROWS - FORM_ROWS;
  // Where the search and the form do not both fit, the one in focus has the dialog.
  const both = spare >= LEAST_LIST_ROWS;
  const listRows = Math.min(both ? spare : room.height - FIXED_ROWS, 10);
  return (
    <>
      <Box flexDirection="column" display={both || searching ? "flex" : "none"}>
        <Typeahead
          search={search}
          ticked={(one) => among(chosen, one)}
          onChoose={(one, box) => {
            setChosen(among(chosen, one) ? chosen.filter(({ id }) => id !== one.id) : [...chosen, one]);
            if (!among(chosen, one)) box.clear();
          }}
          placeholder={t(`share.${type}.search`)}
          empty={type === "person" ? t("share.person.notFound") : undefined}
          active={searching}
          onFocus={() => setSearching(true)}
          height={listRows}
        />
        <Box flexDirection="column" marginBottom={1} flexShrink={0}>
          <Line look="strong">{t("share.chosen", names(chosen))}</Line>
          <Line look="muted">{t("share.holders", names(holders))}</Line>
        </Box>
      </Box>
      <Box flexDirection="column" display={both || !searching ? "flex" : "none"}>
        <Form<Values>
          {...form}
          actions={[
            {
              label: t("share.add"),
              run: add,
              disabled: () => (chosen.length > 0 ? undefined : t("share.chooseFirst")),
            },
          ]}
          onCancel={() => close()}
          onLeave={() => setSearching(true)}
          onFocus={() => setSearching(false)}
          active={!searching}
          height={both ? room.height - FIXED_ROWS - listRows : room.height}
        />
      </Box>
    </>
  );
}

/** Finds several people or groups, and gives them all one level. */
export function AddDialog(props: AddProps) {
  return (
    <Dialog title={t(`share.${props.type}.add`)} onClose={props.close}>
      <Body {...props} />
    </Dialog>
  );
}
