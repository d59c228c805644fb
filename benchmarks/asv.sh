#!/usr/bin/env bash
# bash benchmarks/asv.sh [--quick] [--bench REGEX]   runs asv on the active environment, offline
# bash benchmarks/asv.sh compare OLD NEW [...]       installs two commits, and fails if NEW is 20% worse
set -euo pipefail
cd "$(dirname "$0")/.."
asv machine --yes >/dev/null
if [ "${1:-}" = compare ]; then
    exec asv continuous --factor 1.2 --split --show-stderr "${@:2}"
fi
# Without the hash, asv saves nothing from an existing environment.
exec asv run --environment existing --set-commit-hash "$(git rev-parse HEAD)" --show-stderr "$@"
