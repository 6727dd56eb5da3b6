#!/bin/sh
# Prints the rows of embedded.def for the given workload files (NAME.json) and code objects (ARCH/NAME.hsaco).
set -eu
index=0
for path in "$@"; do
    case $path in
    *.json) name=$(basename "$path" .json) arch= ;;
    *) name=$(basename "$path" .hsaco).hip arch=$(basename "$(dirname "$path")") ;;
    esac
    index=$((index + 1))
    printf 'FILE_ROW(embedded_%s, "%s", "%s", "%s", "%s")\n' "$index" "$path" "$name" "$arch" "$(sha256sum <"$path" | cut -c1-64)"
done
