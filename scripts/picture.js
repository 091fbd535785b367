// Makes docs/editor.svg from the running editor, on the practice repository. Needs python3 and a build.
// Usage: node scripts/picture.js [BIN]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { KEY, startTerminal } from "../test/support/pseudo-terminal.js";

const inProject = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const BIN = path.resolve(process.argv[2] ?? inProject("dist/bin.js"));
const [COLUMNS, ROWS] = [120, 34];
const CELL = { width: 8, height: 18 };
const MARGIN = 14;
const [BACKGROUND, FOREGROUND] = ["#16181d", "#d7dae0"];
const PALETTE = ["#16181d", "#ef6f78", "#8fce7a", "#e8c46f", "#6cb2f0", "#c78ae0", "#5ec4d2", "#d7dae0"];

const RECORD = `title: Tide gauge readings, North Sea, 2020-2024
type: dataset
date: 2024-11-30
version: "1.2"
creators:
  - {name: "Carberry, Josiah", orcid: 0000-0002-1825-0097}
  - organization: Coastal Observatory
description: Hourly **sea level** from twelve stations, corrected for air pressure.
license: CC-BY-4.0
keywords: [tides, sea level]
`;

/** Fonts leave gaps between box characters, so they are drawn: each as the sides of its cell that it reaches. */
const BOX = { "─━": "lr", "│┃": "tb", "╭┏": "rb", "╮┓": "lb", "╰┗": "rt", "╯┛": "lt" };

function boxPath(char, x, y, colour) {
  const [shapes, sides] = Object.entries(BOX).find(([chars]) => chars.includes(char)) ?? [];
  if (!shapes) return undefined;
  const [w, h] = [CELL.width, CELL.height];
  const ends = { l: [x, y + h / 2], r: [x + w, y + h / 2], t: [x + w / 2, y], b: [x + w / 2, y + h] };
  const step = `M${ends[sides[0]]} ${x + w / 2},${y + h / 2} ${ends[sides[1]]}`;
  return { pen: `stroke="${colour}" stroke-width="${shapes.indexOf(char) + 1}"`, step };
}

function lookOf(cell) {
  const colour = cell.isFgPalette() ? PALETTE[cell.getFgColor() % 8] : cell.isDim() ? "#858b98" : FOREGROUND;
  return { colour, inverse: Boolean(cell.isInverse()), bold: Boolean(cell.isBold()) };
}

function toSvg(buffer) {
  const [fills, texts, pens] = [[], [], new Map()];
  for (let row = 0; row < ROWS - 1; row++) {
    const y = MARGIN + row * CELL.height;
    for (let column = 0; column < COLUMNS; column++) {
      const cell = buffer.getLine(buffer.baseY + row).getCell(column);
      const [char, x] = [cell.getChars() || " ", MARGIN + column * CELL.width];
      const { colour, inverse, bold } = lookOf(cell);
      const box = boxPath(char, x, y, colour);
      if (inverse) fills.push(`M${x},${y}h${CELL.width}v${CELL.height}h-${CELL.width}z`);
      if (box) pens.set(box.pen, (pens.get(box.pen) ?? "") + box.step);
      if (box || char === " ") continue;
      const style = `y="${y + 13}" fill="${inverse ? BACKGROUND : colour}"${bold ? ' font-weight="bold"' : ""}`;
      // A word starts on its own cell, so that the columns line up in any font.
      const last = texts.at(-1);
      const escaped = char.replace(/[&<>]/g, (one) => `&#${one.charCodeAt(0)};`);
      if (last?.style === style && last.next === x)
        Object.assign(last, { text: last.text + escaped, next: x + CELL.width });
      else texts.push({ style, x, text: escaped, next: x + CELL.width });
    }
  }
  const size = `width="${COLUMNS * CELL.width + 2 * MARGIN}" height="${(ROWS - 1) * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13.3">`,
    "<title>The deposit editor in a terminal</title>",
    `<rect ${size} rx="8" fill="${BACKGROUND}"/>`,
    `<path fill="${FOREGROUND}" d="${fills.join("")}"/>`,
    ...[...pens].map(([pen, steps]) => `<path fill="none" ${pen} d="${steps}"/>`),
    ...texts.map(({ style, x, text }) => `<text x="${x}" ${style}>${text}</text>`),
    "</svg>\n",
  ].join("\n");
}

const home = mkdtempSync(path.join(tmpdir(), "rdm-repo-picture-"));
const env = {
  XDG_CONFIG_HOME: path.join(home, "config"),
  XDG_STATE_HOME: path.join(home, "state"),
  NO_COLOR: undefined,
};
let screen;
try {
  mkdirSync(path.join(home, "data"));
  writeFileSync(path.join(home, "record.yaml"), RECORD);
  for (const [name, size] of Object.entries({ "readings.csv": 4_200_000, "stations.csv": 1800 })) {
    writeFileSync(path.join(home, "data", name), Buffer.alloc(size, "0,1\n"));
  }
  const deposit = [BIN, "--practice", "deposit", "data", "--meta", "record.yaml", "--json"];
  const { id } = JSON.parse(
    execFileSync(process.execPath, deposit, { cwd: home, env: { ...process.env, ...env }, stdio: "pipe" }),
  );
  screen = startTerminal([process.execPath, BIN, "--practice", "edit", id], {
    env,
    cwd: home,
    columns: COLUMNS,
    rows: ROWS,
  });
  await screen.see("Resource type");
  await screen.press(KEY.escape, "c", "open", KEY.enter);
  await screen.see("Community: Open Science");
  await screen.press(KEY.enter, KEY.down, KEY.down, KEY.ctrl("s"));
  await screen.see("Saved.");
  writeFileSync(inProject("docs/editor.svg"), toSvg(screen.emulator.buffer.active));
} finally {
  await screen?.close();
  rmSync(home, { recursive: true, force: true });
}
