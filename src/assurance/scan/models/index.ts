import type { Item } from "../item.ts";

/** Undefined if the file is not a model file, a chat template or a model's configuration. */
export const scanModelFile = async (_path: string): Promise<Item | undefined> => undefined;
