#!/usr/bin/env bash
# Usage: check-windows-binaries.sh DLL EXE
# Prints TAP: the agent exports only its entry points, and both need only DLLs that are part of Windows.
set -euo pipefail
export LC_ALL=C

count=0

# expect WHAT EXPECTED FOUND
expect() {
    count=$((count + 1))
    if [[ $3 == "$2" ]]; then
        echo "ok $count - $1"
    else
        echo "not ok $count - $1: expected \"$2\", found \"$3\""
    fi
}

exports() {
    x86_64-w64-mingw32-objdump -p "$1" | sed -n '/^\[Ordinal\/Name Pointer\] Table/,/^$/s/^\t\[.* //p' | sort | xargs
}

needs() {
    x86_64-w64-mingw32-objdump -p "$1" | awk '/DLL Name:/ { print tolower($3) }' | sort -u | xargs
}

echo 1..3
expect "the exports of $1" "Agent_OnAttach Agent_OnLoad" "$(exports "$1")"
expect "the DLLs that $1 needs" "kernel32.dll msvcrt.dll" "$(needs "$1")"
expect "the DLLs that $2 needs" "kernel32.dll msvcrt.dll" "$(needs "$2")"
