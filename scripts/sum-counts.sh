#!/usr/bin/env bash
# Usage: sum-counts.sh FOLDER...
# Adds up the "passed failed skipped" lines in each FOLDER/*.counts. Fails if a test failed or none passed.
set -euo pipefail

find "$@" -maxdepth 1 -name '*.counts' -exec cat {} + | awk '
    { passed += $1; failed += $2; skipped += $3 }
    END {
        if (passed + failed == 0) {
            print "FAILED: no test ran"
            failed = 1
        }
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed > 0
    }'
