# A hook puts `source enter TICKET || exit 125;` before a command. That keeps the command in sight of the user's own
# rules, and replaces the shell before it gets there. The sandbox then runs the command that the ticket was given for.

# Gemini CLI expects this file of a shell that ends.
[ -z "${_bgpids_file-}" ] || : >"$_bgpids_file"
exec /bin/sh "/tmp/sluicegate-$UID/${1%-*}/join" "$1" "${BASH:-zsh}"
