#!/usr/bin/env bash
# Usage: zig-path.sh
# Prints the path of zig, which compiles for macOS. If none is on PATH, conda-forge's is installed in the user's cache.
set -euo pipefail

command -v zig && exit
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof/zig
if [[ ! -x $prefix/bin/zig ]]; then
    command -v micromamba >/dev/null || { echo "Put zig on PATH, or micromamba, which can fetch it." >&2; exit 1; }
    echo "Installing conda-forge's zig in $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge zig=0.15 >&2
fi
echo "$prefix/bin/zig"
