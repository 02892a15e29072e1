import { Cursor, type Source } from "./bytes.ts";
import { actsAsPickle, scanPickles } from "./pickle.ts";
import { type Report, Unreadable } from "./report.ts";

export const NUMPY_MAGIC = "\x93NUMPY";

// The header is a Python literal. Only the form that NumPy writes is read, so no other spelling can hide an object.
const HEADER = /^\{'descr': ([^\\"#{}:]+), 'fortran_order': (?:True|False), 'shape': \(([\d, L]*)\),? ?\}\s*$/;
const PLAIN_TYPE = /^'[<>|=]([biufcSUVmM])(\d+)(?:\[\w+\])?'$/;
/** In a list of fields, a type follows a comma, and may have a shape of its own. */
const FIELD_TYPE = /,\s*('[^']*')(?:, \(([\d, ]*)\))?/g;

const countOf = (shape = ""): number => (shape.match(/\d+/g) ?? []).reduce((count, side) => count * Number(side), 1);

/** NaN, which spreads to the total, for any type that is not plain data. */
const bytesOf = (type = "", shape = ""): number => {
  const [, kind, width] = PLAIN_TYPE.exec(type) ?? [];
  return Number(width) * (kind === "U" ? 4 : 1) * countOf(shape);
};

interface Layout {
  readonly at: number;
  /** The least size of the data. Objects have none: they are a pickle. */
  readonly bytes: number | undefined;
  readonly fields: boolean;
}

export const arrayIn = (source: Source): Layout => {
  const cursor = new Cursor(source, NUMPY_MAGIC.length);
  const major = cursor.unsigned(2) & 0xff;
  const [, type, shape] = HEADER.exec(cursor.take(cursor.unsigned(major === 1 ? 2 : 4)).toString("latin1")) ?? [];
  if (type === undefined || shape === undefined) throw new Unreadable("its header is not one that NumPy writes");
  const fields = type.startsWith("[");
  const widths = fields ? [...type.matchAll(FIELD_TYPE)].map(([, of, sides]) => bytesOf(of, sides)) : [bytesOf(type)];
  const bytes = widths.reduce((sum, width) => sum + width, 0) * countOf(shape);
  return { at: cursor.at, bytes: widths.length === 0 || Number.isNaN(bytes) ? undefined : bytes, fields };
};

/** `size` is that of the whole array file, of which `source` may be only the start. */
export const scanNumpy = (source: Source, path: string, report: Report, size = source.size): void => {
  const { at, bytes, fields } = arrayIn(source);
  // Lists of fields have many spellings, so their data is tried as a pickle whatever they seem to say.
  if (bytes === undefined || (fields && actsAsPickle(source, at) !== "no")) scanPickles(source, path, report, at);
  else if (at + bytes > size) throw new Unreadable("it is truncated: the array is shorter than its shape");
};
