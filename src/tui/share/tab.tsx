import { Box } from "ink";
import { useEffect, useRef, useState } from "react";
import type { RepoClient } from "../../sdk/client.js";
import type { Sharing } from "../../sdk/endpoints/access.js";
import { sleep } from "../../sdk/http/retry.js";
import type { Permission } from "../../sdk/wire/permissions.js";
import { useKeys, useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import { t } from "../i18n.js";
import { Buttons } from "../parts/buttons.js";
import { type Column, List } from "../parts/list.js";
import { type Choice, showActions } from "../parts/menu.js";
import { type Look, Paragraph, SYMBOLS } from "../parts/text.js";

export interface TabProps {
  client: RepoClient;
  sharing: Sharing;
  /** Runs a change with the keys held, then reads the record's sharing again. */
  write<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
}

/** Runs a change to the row with this id, and shows how it goes. */
export type Follow = (id: string, change: () => Promise<unknown>) => Promise<unknown>;

export function levelChoice<P extends Permission>(value: P): Choice<P> {
  const level: Permission = value;
  return { value, label: t(`share.level.${level}`), detail: t(`share.allows.${level}`) };
}

/** A change looks busy for at least this long, so that its tick is seen to follow it. */
const LEAST_CHANGE_MS = 400;
const TICK_MS = 3000;

interface RowStatus {
  text: string;
  look: Look;
}

/** What stands beside a row for a while after something was done to it. */
export function useRowStatus() {
  const [statuses, setStatuses] = useState<ReadonlyMap<string, RowStatus>>(new Map());
  const timers = useRef(new Map<string, NodeJS.Timeout>()).current;
  useEffect(() => () => timers.forEach(clearTimeout), [timers]);
  const show = (id: string, mark: RowStatus | undefined, ms?: number) => {
    clearTimeout(timers.get(id));
    if (ms) {
      const timer = setTimeout(() => show(id, undefined), ms);
      timers.set(id, timer.unref());
    }
    setStatuses((last) => new Map([...last].filter(([other]) => other !== id).concat(mark ? [[id, mark]] : [])));
  };
  /** Ends in a tick that goes again, or in a cross that stays. */
  const follow = async (id: string, change: () => Promise<unknown>) => {
    show(id, { text: "…", look: "muted" });
    try {
      await Promise.all([change(), sleep(LEAST_CHANGE_MS)]);
      show(id, { text: SYMBOLS.success, look: "success" }, TICK_MS);
    } catch (error) {
      show(id, { text: SYMBOLS.error, look: "error" });
      throw error;
    }
  };
  return { statuses, show, follow };
}

interface TableProps<T> {
  add: Binding & { label: string };
  rows: readonly T[];
  columns: readonly Column<T>[];
  empty: string;
  nameOf(row: T): string;
  /** Each has a key, and Enter offers them all. */
  actions(row: T): Binding[];
  /** Under the table: about the row in focus, or about the tab. */
  note(row: T | undefined): string;
  /** The row in focus; -1 is the button above them. */
  index: number;
  onIndex(index: number): void;
}

/** A button that adds a row, over the rows. */
export function ShareTable<T>({ add, rows, columns, empty, nameOf, actions, note, onIndex, ...props }: TableProps<T>) {
  const ui = useUi();
  const index = Math.min(props.index, rows.length - 1);
  const row = rows[index];
  useKeys([
    row && { key: "enter", label: t("frame.actions"), run: () => showActions(ui, nameOf(row), actions(row)) },
    add,
    ...(row ? actions(row) : []),
    { key: "up", run: () => onIndex(-1) },
    index < 0 && { key: "down", run: () => onIndex(0) },
  ]);
  return (
    <>
      <Box flexDirection="column" marginBottom={1} flexShrink={0}>
        <Buttons buttons={[add]} index={index < 0 ? 0 : undefined} onIndex={() => {}} />
      </Box>
      <List items={rows} columns={columns} index={index} onIndex={onIndex} active={index >= 0} empty={empty} />
      <Box flexDirection="column" justifyContent="flex-end" height={2} flexShrink={0}>
        <Paragraph look="muted" rows={2}>
          {note(row)}
        </Paragraph>
      </Box>
    </>
  );
}
