/** A law to look into, and what to ask about it. This is no legal advice, and no list is complete. */
export interface Law {
  readonly name: string;
  readonly question: string;
}

const EU = "EU AT BE BG HR CY CZ DK EE FI FR DE GR HU IE IT LV LT LU MT NL PL PT RO SK SI ES SE".split(" ");

const law = (
  name: string,
  question = "What notice or consent is needed, and what allows sending data abroad?",
): Law => ({ name, question });

const GDPR = law(
  "GDPR",
  "Which basis in Article 6 applies? Has each provider a contract under Article 28? Is an impact assessment due? What allows each transfer?",
);
const AI_ACT = law(
  "EU AI Act",
  "Are you a provider or a deployer? Is the use high-risk? Which transparency duties of Article 50 apply?",
);

const LAWS = new Map<string, readonly Law[]>([
  ...EU.map((code): [string, Law[]] => [code, [GDPR, AI_ACT]]),
  ...["EEA", "IS", "LI", "NO"].map((code): [string, Law[]] => [code, [GDPR]]),
  ...["GB", "UK"].map((code): [string, Law[]] => [code, [law("UK GDPR and Data Protection Act 2018")]]),
  [
    "TW",
    [
      law(
        "Taiwan's Personal Data Protection Act",
        "Is notice given at collection, for a specific purpose? Does your sector's authority restrict transfers abroad?",
      ),
      law("Taiwan's basic act on AI, and sector guidelines", "Which are in force, and what do they ask of you?"),
    ],
  ],
  [
    "US",
    [law("US state privacy and AI laws, and sector laws such as HIPAA", "Which states and sectors are your users in?")],
  ],
  ["AU", [law("Australia's Privacy Act 1988")]],
  ["BR", [law("Brazil's LGPD")]],
  ["CA", [law("Canada's PIPEDA, and provincial laws")]],
  ["CH", [law("Switzerland's Federal Act on Data Protection")]],
  [
    "CN",
    [
      law("China's Personal Information Protection Law"),
      law("China's rules on generative AI", "Must the service be filed, and its output labelled?"),
    ],
  ],
  ["IN", [law("India's Digital Personal Data Protection Act")]],
  ["JP", [law("Japan's Act on the Protection of Personal Information")]],
  ["KR", [law("South Korea's Personal Information Protection Act")]],
  ["SG", [law("Singapore's Personal Data Protection Act")]],
]);

const regionNames = new Intl.DisplayNames("en", { type: "region" });
/** A region may be given by its code or by its name in English. */
const codeOf = (region: string): string | undefined =>
  [...LAWS.keys()].find((code) =>
    [code, code.length === 2 ? regionNames.of(code) : code].some(
      (each) => each?.toLowerCase() === region.toLowerCase(),
    ),
  );

export const lawsFor = (regions: readonly (string | undefined)[]): { laws: Law[]; unknown: string[] } => {
  const given = regions.filter((region) => region !== undefined);
  return {
    laws: [...new Set(given.flatMap((region) => LAWS.get(codeOf(region) ?? "") ?? []))],
    unknown: given.filter((region) => codeOf(region) === undefined),
  };
};
