#!/usr/bin/env bash
# Usage: races.sh [PROGRAM]...
# Runs the tests that were built with ThreadSanitizer, or says in TAP why not.
set -uo pipefail

skip() {
    printf '1..1\nok 1 # SKIP %s\n' "$1"
    exit 0
}

(($#)) || skip "the compiler has no ThreadSanitizer runtime"
worst=0
for program; do
    TSAN_OPTIONS="halt_on_error=1 ${TSAN_OPTIONS:-}" "$(dirname "$0")/fixed-addresses.sh" "$program"
    status=$?
    ((status != 77)) || skip "ThreadSanitizer cannot start; it needs setarch -R, or vm.mmap_rnd_bits=28"
    ((status == 0)) || worst=$status
done
exit "$worst"
