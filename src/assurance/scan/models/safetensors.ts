import { z } from "zod";
import { Cursor, MIB, type Source } from "./bytes.ts";
import { Unreadable } from "./report.ts";

const BITS = new Map(
  Object.entries({
    4: "F4",
    6: "F6_E2M3 F6_E3M2",
    8: "BOOL U8 I8 F8_E5M2 F8_E4M3 F8_E8M0 F8_E4M3FNUZ F8_E5M2FNUZ",
    16: "U16 I16 F16 BF16",
    32: "U32 I32 F32",
    64: "U64 I64 F64 C64",
  }).flatMap(([bits, types]) => types.split(" ").map((type) => [type, Number(bits)] as const)),
);

const count = z.int().nonnegative();
const Tensor = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });

/** The format has no magic: a length of under 4 GiB, and then JSON. */
export const startsAsSafetensors = (head: string): boolean => head.slice(4, 9) === "\0\0\0\0{";

const headerOf = (cursor: Cursor): object => {
  const text = cursor.take(cursor.unsigned(8), 4 * MIB).toString();
  try {
    return Object(JSON.parse(text));
  } catch {
    throw new Unreadable("its safetensors header is not JSON");
  }
};

/** The format holds no code. What remains is to see that the tensors account for every byte, once. */
export const checkSafetensors = (source: Source): void => {
  const cursor = new Cursor(source);
  const spans = Object.entries(headerOf(cursor))
    .filter(([name]) => name !== "__metadata__")
    .map(([, entry]) => {
      const tensor = Tensor.safeParse(entry).data;
      const bits = BITS.get(tensor?.dtype ?? "");
      if (tensor === undefined || bits === undefined) throw new Unreadable("a tensor has an unknown type or no shape");
      const [start, end] = tensor.data_offsets;
      if (tensor.shape.reduce((product, side) => product * side, bits) !== (end - start) * 8)
        throw new Unreadable("a tensor's size does not match its shape");
      return { start, end };
    })
    .sort((one, other) => one.start - other.start || one.end - other.end);
  if (spans.some(({ start }, index) => start !== (spans[index - 1]?.end ?? 0)))
    throw new Unreadable("its tensors overlap or leave a gap");
  cursor.skip(spans.at(-1)?.end ?? 0);
  if (cursor.left > 0) throw new Unreadable(`${cursor.left} bytes follow its last tensor`);
};
