import type { Span } from "../report/document.ts";

export const TITLES = {
  summary: "Summary",
  threats: "1. Threat model",
  trifecta: "2. The trifecta check",
  defences: "3. The defences in force",
  "red-team": "4. Red-team results",
  residual: "5. Residual risk",
  supply: "6. Supply chain",
  monitoring: "7. Monitoring and incident response",
  revision: "8. What forces a revision",
  owasp: "A. OWASP coverage",
  governance: "B. Data-governance statement",
} as const;
export type SectionId = keyof typeof TITLES;

/** It gives the section's number, which still helps on paper. */
export const see = (id: SectionId): Span => ({
  link: `Section ${TITLES[id].split(".")[0]}`,
  to: { id, title: TITLES[id] },
});
