import { z } from "zod";

export const egressSchema = z.array(z.never());
