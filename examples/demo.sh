#!/usr/bin/env bash
# Starts a server on a database beside the program, runs the example sweep, and prints its table and the dashboard's
# link. On a terminal it keeps serving.
set -euo pipefail
program=$(realpath "$1")
export XDG_STATE_HOME
XDG_STATE_HOME=$(dirname "$program")/demo

coproc server { exec "$program" serve --listen 127.0.0.1:0; }
# shellcheck disable=SC2154 # coproc sets it
pid=$server_PID
trap 'kill "$pid" 2>/dev/null; wait' EXIT
read -r _ _ url <&"${server[0]}"
read -r dashboard <&"${server[0]}"

echo "$dashboard" >&2
"$program" sweep "$(dirname "$0")/matrix-cores.sweep.json" --server "$url" --wait
printf '\n%s\n' "$dashboard"
if [ -t 1 ]; then
    echo "Still serving; Ctrl-C stops."
    wait "$pid"
else
    echo "The server has stopped. Run make demo on a terminal to keep it up; finished jobs are not run again."
fi
