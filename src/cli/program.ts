import { programFor } from "./table.ts";

/** Every command, loaded, for checking the manual and the examples against them. */
export const program = await programFor();
