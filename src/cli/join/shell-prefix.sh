#!/bin/sh
# Claude Code starts this in place of each shell command, hook and local MCP server, with the command as one argument.
case $1 in
*"pwd -P >|"*) ;;
# Only the user's own hooks and servers have this variable. They run as they would without us.
*) [ -z "$CLAUDE_PROJECT_DIR" ] || exec /bin/sh -c "$1" ;;
esac
exec "${SLUICEGATE_NODE:?is not set, so the command did not run. Run sluicegate install again}" "${0%/*}/join.cjs" --script "$1"
