#!/usr/bin/env bash
# Usage: with-wine.sh COMMAND...
# Runs the command with a Wine of its own, whose prefix is in the user's cache, and shuts that Wine down afterwards.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof
# The locale decides how Wine reads file names, and makes its ANSI code page 1252.
export WINEPREFIX=$cache/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# No offer to download .NET or a browser engine, no desktop menu entries, and no debugger that waits after a crash.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
unset DISPLAY WAYLAND_DISPLAY

mkdir -p "$WINEPREFIX"
# One run at a time, or the first to end would take the other's Wine with it.
exec 9>"$cache/wine.lock"
flock 9

# Both act on this prefix only.
trap 'wineserver --kill || true; wineserver --wait' EXIT
# Started here, Wine's services neither restart with every JVM nor inherit a test's output.
log=$cache/wine.log
if ! { wineserver --kill || true; wineserver --persistent && wine wineboot; } >"$log" 2>&1 </dev/null 9>&-; then
    cat "$log" >&2
    echo "Wine does not start; remove $WINEPREFIX and try again." >&2
    exit 1
fi
"$@" 9>&-
