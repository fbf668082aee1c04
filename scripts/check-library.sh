#!/usr/bin/env bash
# Usage: check-library.sh LIBRARY
# The agent is a guest in someone else's process: it exports only its entry points, needs only libc, of
# which glibc 2.17 will do, and imports nothing that ends the process.
set -euo pipefail
export LC_ALL=C

library=$1
status=0

# complain WHAT NAMES
complain() {
    [[ -n $2 ]] || return 0
    echo "$library $1: ${2//$'\n'/ }" >&2
    status=1
}

symbols() {
    nm -D "$1" "$library" | awk '{ sub(/@.*/, "", $NF); print $NF }' | sort -u
}

entry_points=$'Agent_OnAttach\nAgent_OnLoad'
# Some linkers export these from every library.
exports=$(symbols --defined-only | awk '!/^(_init|_fini|_edata|_end|__bss_start)$/')
imports=$(symbols --undefined-only)
# The dynamic loader is part of libc.
others=$(readelf -d "$library" | awk -F '[][]' '/\(NEEDED\)/ && $2 !~ /^(libc\.(so|musl)|ld-linux)/ { print $2 }')
# A version with a name in place of a number, such as GLIBC_ABI_DT_RELR, is newer too, and may belong to no symbol.
too_new=$({ nm -D --undefined-only "$library" && readelf -V "$library"; } | grep -Eo '[[:alnum:]_@]*GLIBC_[[:alnum:]_.]+' |
    grep -Ev 'GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$' | awk '!seen[$0]++' || true)

complain "exports more than its entry points" "$(comm -13 <(echo "$entry_points") <(echo "$exports"))"
complain "lacks an entry point" "$(comm -23 <(echo "$entry_points") <(echo "$exports"))"
complain "needs more than libc" "$others"
complain "needs a glibc newer than 2.17" "$too_new"
complain "can end its host" "$(grep -Ex 'exit|_exit|_Exit|quick_exit|abort|__assert.*|v?errx?|raise' <<<"$imports")"
exit "$status"
