import { printable } from "../../base/printable.ts";
import type { Flow, Tone } from "./document.ts";

const MOST_BOXES = 8;
const NAME_LENGTH = 22;
const [WIDTH, BOX_WIDTH, ROW, TITLE] = [700, 170, 28, 22];
const [AGENT_X, GUARD_X, EXIT_X, HUB_WIDTH] = [235, 350, 470, 80];

interface Box {
  readonly name: string;
  readonly tone: Tone;
  readonly status?: string;
}

const capped = (boxes: readonly Box[]): Box[] =>
  boxes.length > MOST_BOXES
    ? [...boxes.slice(0, MOST_BOXES - 1), { name: `and ${boxes.length - MOST_BOXES + 1} more`, tone: "plain" }]
    : [...boxes];

/** What is open comes first, so that it is never among those left out. */
const columnsOf = ({ sources, assets, exits }: Flow): [Box[], Box[], Box[]] => {
  const rank = ({ tone }: Box): number => ["bad", "warn"].indexOf(tone) >>> 0;
  const plain = (names: readonly string[]): Box[] => capped(names.map((name) => ({ name, tone: "plain" })));
  return [plain(sources), plain(assets), capped(exits.toSorted((a, b) => rank(a) - rank(b)))];
};

const cut = (name: string): string => (name.length > NAME_LENGTH ? `${name.slice(0, NAME_LENGTH - 1)}…` : name);

export const flowSvg = (flow: Flow, html: (text: string) => string): string => {
  const [sources, assets, exits] = columnsOf(flow);
  const height = Math.max(2 * TITLE + 8 + (sources.length + assets.length) * ROW, TITLE + exits.length * ROW);
  const middle = height / 2 + 6;
  const curve = (x1: number, y1: number, x2: number, y2: number, tone: string): string =>
    `<path class="${tone}" d="M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}"/>`;
  const column = (title: string, boxes: readonly Box[], x: number, top: number): string[] => [
    `<text class="title" x="${x + 1}" y="${top + 14}">${title}</text>`,
    ...boxes.map(({ name, tone, status }, index) => {
      const y = top + TITLE + index * ROW;
      const width = x === 0 ? BOX_WIDTH : WIDTH - EXIT_X - 1;
      const link =
        x === 0
          ? curve(BOX_WIDTH + 1, y + 11, AGENT_X, middle, "plain")
          : curve(GUARD_X + HUB_WIDTH, middle, x, y + 11, tone);
      const label = status ? `<text class="status" x="${WIDTH - 8}" y="${y + 15}">${html(status)}</text>` : "";
      return `${link}<rect class="${tone}" x="${x + 1}" y="${y}" width="${width - 1}" height="22" rx="4"/><text class="name" x="${x + 8}" y="${y + 15}">${html(cut(name))}</text>${label}`;
    }),
  ];
  const hub = (x: number, name: string, note: string): string =>
    `<rect class="hub" x="${x}" y="${middle - 22}" width="${HUB_WIDTH}" height="44" rx="6"/><text class="hub" x="${x + HUB_WIDTH / 2}" y="${middle - 3}">${name}</text><text class="note" x="${x + HUB_WIDTH / 2}" y="${middle + 12}">${note}</text>`;
  const parts = [
    ...column("Untrusted content", sources, 0, 0),
    ...column("Private data", assets, 0, TITLE + sources.length * ROW + 8),
    ...column("Ways to send or change", exits, EXIT_X, middle - TITLE - (exits.length * ROW) / 2 + 3),
    `<path class="plain" d="M${AGENT_X + HUB_WIDTH} ${middle}H${GUARD_X}m-7 -4l7 4l-7 4"/>`,
    hub(AGENT_X, "Model", "hijacked"),
    hub(GUARD_X, "Guard", "decides"),
  ];
  const description =
    "Untrusted content and private data flow into the model, and its calls pass the guard. The table below says the same.";
  return `<svg class="flow" viewBox="0 -10 ${WIDTH} ${height + 24}" role="img" aria-label="${description}">${parts.join("")}</svg>`;
};

export const flowMermaid = (flow: Flow): string[] => {
  const [sources, assets, exits] = columnsOf(flow);
  const label = (text: string): string =>
    `"${printable(text).replace(/[^A-Za-z\d ]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
  return [
    "flowchart LR",
    ...sources.map(({ name }, index) => `  s${index}[${label(name)}] -- untrusted --> model`),
    ...assets.map(({ name }, index) => `  a${index}[${label(name)}] -- private --> model`),
    "  model --> guard",
    ...exits.map(({ name, status }, index) => `  guard -- ${label(status ?? "more")} --> e${index}[${label(name)}]`),
  ];
};
