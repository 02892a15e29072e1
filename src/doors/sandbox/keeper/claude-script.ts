// Claude Code gives its shell prefix one script: `source SNAPSHOT … && eval 'COMMAND' … && pwd -P >| FILE`.

/** A hook adds this as a last line to a command that has a ticket. A shell takes it for a comment. */
export const TICKET_MARK = "sluicegate-ticket-";

export const withTicket = (command: string, id: string): string => `${command}\n# ${TICKET_MARK}${id}`;

const END = /(?: < \/dev\/null)? && pwd -P >\| (?:'([^']+)'|(\S+))$/;
const TICKET_LINE = new RegExp(`\\n# ${TICKET_MARK}([\\da-f-]+)'?$`);

export const withoutTicket = (command: string): string => command.replace(TICKET_LINE, "");

/** Where the script leaves the folder that the next command starts in. */
export const reportFileOf = (script: string): string | undefined => END.exec(script)?.slice(1).find(Boolean);

export const ticketIn = (script: string): string | undefined => TICKET_LINE.exec(script.replace(END, ""))?.[1];

/** Whether the script runs exactly this command. */
export const runsOnly = (script: string, command: string): boolean =>
  script.replace(END, "").endsWith(` && eval '${command.replaceAll("'", `'"'"'`)}'`);

/** The command as the model wrote it, or else the whole script. */
export const commandIn = (script: string): string => {
  const quoted = / && eval '(.*)'$/s.exec(script.replace(END, ""))?.[1];
  return withoutTicket(quoted?.replaceAll(`'"'"'`, "'") ?? script);
};

/** The user's aliases and functions, which Claude Code saves for its shell. */
export const snapshotOf = (script: string): string | undefined =>
  /^source (?:'([^']+)'|(\S+)) /.exec(script)?.slice(1).find(Boolean);
