import xterm from "@xterm/headless";
import { useState } from "react";
import stringWidth from "string-width";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/sdk/errors.js";
import { sleep } from "../../src/sdk/http/retry.js";
import { useKeys, useQuitGuard, useUi } from "../../src/tui/frame/hooks.js";
import { confirm } from "../../src/tui/parts/confirm.js";
import { showForm } from "../../src/tui/parts/form.js";
import { List } from "../../src/tui/parts/list.js";
import { showMenu } from "../../src/tui/parts/menu.js";
import { Page } from "../../src/tui/parts/page.js";
import { TextField } from "../../src/tui/parts/text-field.js";
import { TextView } from "../../src/tui/parts/text-view.js";
import { showSearch } from "../../src/tui/parts/typeahead.js";
import { KEY, openScreen } from "../support/screen.jsx";

function Keys({ bindings = [], children }) {
  useKeys(bindings);
  return <Page title="Behind">{children}</Page>;
}

function Typing(props) {
  const [value, setValue] = useState("");
  return <TextField value={value} onChange={setValue} {...props} />;
}

/** Opens a dialog over an empty page. `screen.answer` is what the dialog resolves with. */
async function openDialog(show, options) {
  const screen = await openScreen(() => <Keys />, options);
  screen.answer = show(screen.ui);
  await screen.press();
  return screen;
}

const footer = (screen) => screen.text().split("\n").at(-1).trim();

describe("keys", () => {
  test("a typed letter goes to the field and not to the binding behind it", async () => {
    const run = vi.fn();
    const screen = await openScreen(() => (
      <Keys bindings={[{ key: "q", label: "Quit", run }]}>
        <Typing />
      </Keys>
    ));
    await screen.press("aq?");
    expect(screen.text()).toContain("aq?");
    expect(run).not.toHaveBeenCalled();
    expect(footer(screen)).toBe("F1 Help");
  });

  test("a disabled key stays in the footer, and tells why", async () => {
    const run = vi.fn();
    const screen = await openScreen(() => (
      <Keys bindings={[{ key: "p", label: "Publish", disabled: "No files.", run }]} />
    ));
    expect(footer(screen)).toBe("(p Publish)  ? Help");
    await screen.press("p");
    expect(screen.text()).toContain("! No files.");
    await screen.press("?", KEY.enter);
    expect(run).not.toHaveBeenCalled();
  });

  test("the help runs what is chosen in it, and a dialog keeps keys from the screen behind", async () => {
    const [first, second] = [vi.fn(), vi.fn()];
    const bindings = [
      { key: "a", run: first },
      { label: "Only in the menu", run: second },
    ];
    const screen = await openScreen(() => <Keys bindings={bindings} />);
    await screen.press("?a\r");
    expect(first).not.toHaveBeenCalled();
    expect(second).toHaveBeenCalledOnce();
  });

  test("a handler's failure is shown and ends nothing", async () => {
    const run = () => Promise.reject(new InputError("unheard_of", "It \u001b[2Jbroke."));
    const screen = await openScreen(() => <Keys bindings={[{ key: "x", run }]} />);
    await screen.press("x");
    await screen.see("✗ It broke.");
    expect(screen.closed).toBe(false);
  });

  test("keys wait for a task, are dropped if it fails, and Ctrl+C stops it", async () => {
    const run = vi.fn();
    const screen = await openScreen(() => <Keys bindings={[{ key: "x", run }]} />);
    const slow = (finish) => screen.ui.busy("Working", (signal) => finish(signal));
    let release;
    const task = slow(() => new Promise((resolve) => (release = resolve)));
    await screen.press("x");
    expect(run).not.toHaveBeenCalled();
    release();
    await task;
    await screen.press();
    expect(run).toHaveBeenCalledOnce();

    const stopped = expect(slow((signal) => sleep(60_000, signal))).rejects.toMatchObject({ code: "interrupted" });
    await screen.press("x");
    await screen.press(KEY.ctrl("c"));
    await stopped;
    await screen.press();
    expect(run).toHaveBeenCalledOnce();
    expect(screen.closed).toBe(false);
  });

  test("Ctrl+C asks a guard, even from under another screen", async () => {
    function Guarded() {
      const ui = useUi();
      useQuitGuard(() => confirm(ui, { title: "Unsaved work", action: "Leave", danger: true }));
      return <Keys />;
    }
    const screen = await openScreen(() => <Guarded />);
    screen.ui.screen(() => <Page title="Other" />);
    await screen.press(KEY.ctrl("c"), KEY.enter);
    expect(screen.closed).toBe(false);
    await screen.press(KEY.ctrl("c"), KEY.left, KEY.enter);
    expect(screen.closed).toBe(true);
  });
});

describe("a list", () => {
  const items = Array.from({ length: 3000 }, (_, n) => `潮位観測所 ${n} ${"長".repeat(60)}`);
  function Long({ cell = (item) => item }) {
    const [index, setIndex] = useState(0);
    return (
      <Page title="Stations">
        <List items={items} columns={[{ cell, width: "grow" }]} index={index} onIndex={setIndex} />
      </Page>
    );
  }

  test("reads only the rows in sight", async () => {
    const read = new Set();
    const screen = await openScreen(() => <Long cell={(item) => read.add(item) && item} />);
    await screen.press(KEY.end + KEY.up + KEY.up);
    expect(screen.text()).toContain("❯ 潮位観測所 2997");
    expect(read.size).toBeLessThan(100);
  });

  test("follows a resize, within the terminal less one row", async () => {
    const screen = await openScreen(() => <Long />);
    await screen.press(KEY.pageDown, KEY.pageDown);
    for (const [columns, rows] of [
      [140, 40],
      [41, 12],
      [20, 5],
      [80, 24],
    ]) {
      await screen.resize(columns, rows);
      const lines = screen.text().split("\n");
      expect(lines).toHaveLength(rows - 1);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
      expect(screen.text()).toContain(columns < 40 ? "Enlarge" : "❯ 潮位観測所 40");
    }
  });
});

describe("a text field", () => {
  test("keeps the cursor's end of a long line in sight", async () => {
    const screen = await openScreen(() => <Typing />);
    await screen.press(`start ${"潮".repeat(100)} end`);
    expect(screen.text()).toMatch(/潮 end/);
    await screen.press(KEY.home);
    expect(screen.text()).toMatch(/^start 潮/);
  });

  test("goes through $EDITOR, and keeps the text if that fails", async () => {
    const edit = (EDITOR) => openScreen(() => <Typing rows={3} />, { env: { EDITOR } });
    const screen = await edit(`printf ' and after\\n' >>`);
    await screen.press("before", KEY.ctrl("o"));
    await screen.see("before and after");
    const failing = await edit("false");
    await failing.press("kept", KEY.ctrl("o"));
    await failing.see("kept", "false did not finish");
  });
});

describe("dialogs", () => {
  const levels = [
    { value: "view", label: "View", disabled: "Not on a draft." },
    { value: "preview", label: "Preview" },
    { value: "edit", label: "Edit" },
  ];

  test("a menu starts on the current value and refuses a disabled one", async () => {
    const screen = await openDialog((ui) => showMenu(ui, { title: "Level", choices: levels, current: "preview" }));
    await screen.press(KEY.up, KEY.enter);
    expect(screen.text()).toMatch(/❯ \(View\)[\s\S]*Not on a draft/);
    await screen.press(KEY.down + KEY.down + KEY.enter);
    expect(await screen.answer).toBe("edit");
  });

  test("a long menu scrolls", async () => {
    const choices = Array.from({ length: 60 }, (_, value) => ({ value, label: `Type ${value}` }));
    const screen = await openDialog((ui) => showMenu(ui, { title: "Type", choices, current: 50 }));
    expect(screen.text()).toContain("❯ Type 50");
    await screen.press(KEY.end, KEY.enter);
    expect(await screen.answer).toBe(59);
  });

  test("a confirmation needs every box ticked, and keeps them in sight under a long text", async () => {
    const text = Array.from({ length: 60 }, (_, n) => `file ${n}`);
    const screen = await openDialog((ui) =>
      confirm(ui, { title: "Publish", text, checks: ["One", "Two"], action: "Go" }),
    );
    await screen.press(KEY.enter, KEY.tab, KEY.tab, KEY.enter);
    await screen.see("[x] One", "[ ] Two", "( Go )", "Tick every box");
    await screen.press(KEY.end, KEY.shiftTab, " ", KEY.tab);
    expect(screen.text()).toContain("file 59");
    await screen.press(KEY.enter);
    expect(await screen.answer).toBe(true);
  });

  test("a text scrolls to its end", async () => {
    const screen = await openScreen(() => (
      <Page title="Text">
        <TextView blocks={[`first ${"word ".repeat(900)}last`]} />
      </Page>
    ));
    await screen.see("first");
    expect(screen.text()).not.toContain("last");
    await screen.press(KEY.end);
    expect(screen.text()).toContain("last");
  });

  const form = {
    title: "Link",
    action: "Create",
    initial: { name: "", level: "preview", notify: false, token: "", message: "" },
    fields: () => [
      { kind: "text", name: "name", label: "Name", required: true },
      { kind: "choice", name: "level", label: "Level", choices: levels },
      { kind: "check", name: "notify", label: "Notify" },
      { kind: "secret", name: "token", label: "Token" },
      { kind: "long", name: "message", label: "Message" },
    ],
  };

  test("a form takes a whole visit typed in one chunk", async () => {
    const screen = await openDialog((ui) => showForm(ui, form));
    await screen.press(`Ann${KEY.backspace}a\t ${KEY.down}\r \t${KEY.paste("s3cret\n")}x${KEY.backspace}\tone\rtwo`);
    expect(screen.text()).toContain("│ •••••• ");
    await screen.press("\t\r");
    expect(await screen.answer).toEqual({
      name: "Ana",
      level: "edit",
      notify: true,
      token: "s3cret",
      message: "one\ntwo",
    });
  });

  test("a form goes to what is missing, and keeps its values when the action fails", async () => {
    const submit = () => Promise.reject(new InputError("unheard_of", "Refused."));
    const screen = await openDialog((ui) => showForm(ui, { ...form, submit, failure: "Not created." }));
    await screen.press(KEY.tab, KEY.ctrl("s"));
    expect(screen.text()).toMatch(/❯ Name.*\n.*✗ Fill this in/);
    await screen.press("Kept", KEY.ctrl("s"));
    await screen.see("Kept", "✗ Not created. Refused.");
  });

  test("a form of many fields scrolls, with its buttons in sight", async () => {
    const fields = () => Array.from({ length: 40 }, (_, n) => ({ kind: "text", name: `f${n}`, label: `Field ${n}` }));
    const screen = await openDialog((ui) => showForm(ui, { ...form, initial: {}, fields }));
    await screen.press(KEY.down.repeat(39));
    await screen.see("❯ Field 39", "[ Create ]");
  });

  test("a search waits for a pause, and drops an answer that comes late", async () => {
    const asked = new Map();
    const search = (query) =>
      new Promise((resolve) => asked.set(query, () => resolve([{ value: query, label: `about ${query}` }])));
    const screen = await openDialog((ui) => showSearch(ui, { title: "Find", search }));
    await screen.press("t", KEY.left, KEY.right, "i");
    await vi.waitUntil(() => asked.has("ti"), 10_000);
    await screen.press("de", KEY.enter);
    await vi.waitUntil(() => asked.has("tide"), 10_000);
    asked.get("ti")();
    await screen.press();
    expect(screen.text()).not.toContain("about ti");
    asked.get("tide")();
    expect(await screen.answer).toBe("tide");
    expect(asked.has("tid")).toBe(false);
  });
});

describe("a dialog over a screen", () => {
  const rows = Array.from({ length: 20 }, (_, n) => `${"x".repeat(n % 2)}${"潮".repeat(36)}`);
  const Behind = () => (
    <Page title="Behind">
      <List items={rows} columns={[{ cell: (row) => row }]} index={0} onIndex={() => {}} />
    </Page>
  );

  test("leaves the screen in sight above and below it, with no scraps beside it and one cursor", async () => {
    const screen = await openScreen(() => <Behind />);
    showMenu(screen.ui, { title: "Level", choices: ["One", "Two"].map((label) => ({ label, value: label })) });
    const text = await screen.see("❯ One");
    const covered = text.split("\n").filter((line) => line.includes("┃"));
    expect(covered).toEqual(Array(2).fill(expect.stringMatching(/^ +┃.*┃ *$/)));
    expect(text).toMatch(/潮.*┏.*┗.*潮/s);
    expect(covered.map((line) => stringWidth(line.split("┃")[0]))).toEqual([22, 22]);
    expect(text.match(/❯/g)).toHaveLength(1);
  });
});

describe("a short menu", () => {
  const choices = ["Apple", "Pear", "Plum", "Quince"].map((label) => ({ label, value: label }));

  test.each([
    [[KEY.end], "Quince"],
    [[KEY.end, KEY.home, KEY.down], "Pear"],
    [["pl"], "Plum"],
  ])("follows %j to %s", async (keys, chosen) => {
    const screen = await openDialog((ui) => showMenu(ui, { title: "Fruit", choices }));
    await screen.press(...keys, KEY.enter);
    expect(await screen.answer).toBe(chosen);
  });

  test("is searched by typing on its field, and takes clicks", async () => {
    const fields = () => [
      { kind: "choice", name: "fruit", label: "Fruit", choices },
      { kind: "check", name: "ripe", label: "Ripe" },
    ];
    const screen = await openDialog((ui) => showForm(ui, { title: "Order", action: "Send", initial: {}, fields }));
    await screen.press("qui", KEY.enter);
    await screen.see("Quince ▾");
    await screen.click("Ripe");
    await screen.click("Send");
    expect(await screen.answer).toEqual({ fruit: "Quince", ripe: true });
  });
});

test("F2 turns the mouse off", async () => {
  const screen = await openScreen(() => <Keys />);
  await screen.press(KEY.f2);
  expect(screen.ui.terminal.mouse).toBe(false);
});

test("a retry counts down, outlasts a key, and then goes", async () => {
  const screen = await openScreen(() => <Keys />);
  screen.ui.notice({ code: "retry", message: "", params: { seconds: 2, minutesLeft: 14 } });
  await screen.press("x");
  await screen.see(/again in [12] s\. Giving up in 14 minutes/);
  await screen.gone("Trying again");
});

test.each([
  ["Thai", "น้ำทะเลที่กำลังขึ้น"],
  ["Hindi", "प्रकाशित क्षेत्र"],
  ["Hebrew with direction marks", "\u200fגאות\u200e ושפל\u200f"],
  ["Arabic", "\u061cمَدّ وجزر"],
])("%s leaves a border where a terminal draws it", async (_, text) => {
  const screen = await openDialog((ui) => confirm(ui, { title: text, text: [text.repeat(9)], action: text }));
  const terminal = new xterm.Terminal({ cols: 80, rows: 24, allowProposedApi: true });
  await new Promise((resolve) => terminal.write(screen.text().replaceAll("\n", "\r\n"), resolve));
  const rightEdges = Array.from({ length: 24 }, (_, row) => terminal.buffer.active.getLine(row).getCell(77).getChars());
  expect(rightEdges.join("").trim()).toMatch(/^┓┃{3,}┛$/);
});
