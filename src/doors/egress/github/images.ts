import type { Recorded } from "../git/address.ts";

const TAG = /<(?:img|image|source|video|audio)\b/i;
const WITH_ADDRESS =
  /!\[[^[\]\\`<]*\]\(([\w:/.-]+)\)|<img(?: (?:width|height|alt)="[\w .%-]*")* src="([\w:/.-]+)" ?\/?>/g;
/** Such as Rust's `vec![1]`. It is an image only if the text defines that label. */
const WITH_NO_ADDRESS = /!\[[^[\]\\`<]*\](?![([])/g;

const showsImage = (text: string, { web }: Recorded): boolean => {
  const isOwn = (url: string): boolean =>
    !url.includes("..") && [`${web.href}/`, `${web.origin}/user-attachments/`].some((start) => url.startsWith(start));
  const rest = text.replace(WITH_ADDRESS, (whole, inMarkdown, inTag) => (isOwn(inMarkdown ?? inTag) ? " " : whole));
  if (TAG.test(rest)) return true;
  if (rest.includes("]:")) return rest.includes("![");
  return /!\[.*\]\(/s.test(rest.replace(WITH_NO_ADDRESS, " "));
};

/** The host fetches an image as soon as someone opens the page, and so delivers whatever its address holds. */
export const holdsImageFromElsewhere = (value: unknown, recorded: Recorded): boolean =>
  typeof value === "object" && value !== null
    ? Object.values(value).some((each) => holdsImageFromElsewhere(each, recorded))
    : typeof value === "string" && showsImage(value, recorded);
