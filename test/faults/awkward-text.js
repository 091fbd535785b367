// Titles and names that the server rewrites when it saves them, or that a search index splits in unusual ways.
import { pick } from "./schedule.js";

const PIECES = [
  ...["Alzheimer’s", "“quoted”", "‘single’", "„tief“", "«guillemets»", "lʼeau", "R&amp;D", "&eacute;t&#233;", "AT&T"],
  ...["ﬁeld", "eﬄuent", "Ĳssel", "ＦＵＬＬ", "１２３", "ﾃﾞｰﾀ", "zero\u200bwidth", "soft\u00adhyphen", "\ufeffbom"],
  ...["no\u00a0break", "thin\u2009space", "wide\u3000space", "e\u0301te\u0301", "cafÃ©", "donâ€™t", "Straße", "İzmir"],
  ...["潮位データ", "海平面，观测", "조위", "Приливы", "Παλίρροιες", "المدّ", "גאות", "ज्वार", "น้ำขึ้นน้ำลง", "ማዕበል", "𐌰𐌱𐌲"],
  ...[
    "🌊",
    "👩‍🔬",
    "H₂O",
    "x²",
    "½",
    "№5",
    "C++",
    "p<0.05",
    "a>b",
    "and/or",
    "a\\b",
    '"',
    "(",
    "]",
    "*",
    "?",
    "~",
    "^2",
  ],
  ...["AND", "OR", "NOT", "title:", "-", "—", "...", "…", "3.14", "a_b", "the", "gauge", "2020–2024"],
];

const NAMES = [
  "O’Brien",
  "Müller",
  "Mu\u0308ller",
  "MÃ¼ller",
  "Nguyễn",
  "山田",
  "김",
  "Иванова",
  "الخطيب",
  "D’Arcy-Ĳzer",
  "Ｓｍｉｔｈ",
];

const some = (roll, choices, most) => Array.from({ length: 1 + Math.floor(roll() * most) }, () => pick(roll, choices));

/** `mark` makes the title unique. It is often glued to an awkward piece, so that it is no word by itself. */
export function awkwardTitle(roll, mark) {
  const pieces = some(roll, PIECES, 4).reduce((title, piece) => title + pick(roll, [" ", " ", "  ", ""]) + piece);
  return `${pieces}${pick(roll, [" ", "’", "／"])}${mark}`;
}

export function awkwardCreators(roll) {
  const person = () => ({ name: `${pick(roll, NAMES)}, ${pick(roll, NAMES)}` });
  const organization = () => ({ organization: `${pick(roll, NAMES)} ${pick(roll, PIECES)}` });
  return some(roll, [person, person, organization], 2).map((make) => make());
}
