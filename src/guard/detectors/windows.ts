const MAX_WINDOWS = 200;
/** Each window repeats the last sixth of the one before, so that a sentence on the edge is read whole. */
const ADVANCE = 5 / 6;

/** How much a model reads at once. What is over the limit, it may drop without saying so. */
export interface Capacity {
  readonly limit: number;
  /** What a window takes of the limit, with all that is sent along with it. */
  sizeOf(window: string): number;
  /** The most characters in a window, however little they take. */
  readonly longest: number;
}

/** Steps back from the middle of a surrogate pair. */
const boundaryAt = (text: string, index: number): number =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;

const windowAt = (text: string, start: number, { limit, sizeOf, longest }: Capacity): string => {
  let length = longest;
  for (;;) {
    const window = text.slice(start, boundaryAt(text, start + length));
    const size = sizeOf(window);
    if (size <= limit || window === "") return window;
    length = Math.floor((window.length * limit) / size) || 0;
  }
};

/** Undefined if the most windows that are allowed do not cover the text. */
const windowsOf = (text: string, capacity: Capacity): string[] | undefined => {
  const windows: string[] = [];
  for (let start = 0; windows.length < MAX_WINDOWS; ) {
    const window = windowAt(text, start, capacity);
    windows.push(window);
    if (start + window.length === text.length) return windows;
    start = boundaryAt(text, start + Math.ceil(window.length * ADVANCE));
  }
  return undefined;
};

/** The highest score of any part of the text. */
export const scoreInWindows = async (
  text: string,
  capacity: Capacity,
  scoreWindow: (window: string) => Promise<number>,
): Promise<number> => {
  const windows = windowsOf(text, capacity);
  // What was not read is not known to be harmless.
  if (windows === undefined) return 1;
  let highest = 0;
  for (const window of windows) {
    const score = await scoreWindow(window);
    // A part with no valid score must not hide behind the others.
    if (!(score >= 0 && score < 1)) return 1;
    highest = Math.max(highest, score);
  }
  return highest;
};
