#!/usr/bin/env bash
# Usage: fixed-addresses.sh PROGRAM [ARGUMENT]...
# Runs a sanitised program that accepts -help=1, or exits with 77 if it cannot start reliably. Runtimes before LLVM 18
# and GCC 14 crash at random where the kernel randomises more than 28 bits of an address.
set -uo pipefail

if setarch -R true 2>/dev/null; then
    exec setarch -R "$@"
fi
for _ in {1..30}; do
    timeout 20 "$1" -help=1 >/dev/null 2>&1 || exit 77
done
exec "$@"
