#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS SEED [FUZZER]...
# Runs each libFuzzer program for so long, and reports in TAP. Seed 0 is a random one, and goes on from the inputs that
# such runs have kept beside the program; any other starts from the project's samples alone. To repeat a failure, give
# the program the file that it names.
set -uo pipefail

scripts=$(dirname "$0")
tests=$scripts/../agent/tests
seconds=$1 seed=$2
shift 2
if (($# == 0)); then
    printf '1..1\nok 1 # SKIP %s\n' "clang cannot link libFuzzer (Debian: clang, libclang-rt-dev)"
    exit 0
fi

# plant NAME FOLDER: each line of a seed file is one input, with backslash escapes.
plant() {
    local line count=0
    while IFS= read -r line; do
        count=$((count + 1))
        printf '%b' "$line" >"$2/seed-$count"
    done <"$tests/fuzz/seeds/$1.txt" || return
    [[ $1 != profile ]] || cp "$tests"/samples/*.json "$2"
}

echo "1..$#"
number=0 failures=0
for program in "$@"; do
    name=${program##*/fuzz_} corpus=$program.corpus
    ((++number))
    if ((seed != 0)); then
        corpus=$program.fresh
        rm -rf "$corpus"
    fi
    mkdir -p "$corpus" && plant "$name" "$corpus" || exit
    "$scripts/fixed-addresses.sh" "$program" -seed="$seed" -max_total_time="$seconds" -timeout=60 \
        -artifact_prefix="$program." "$corpus" >"$program.log" 2>&1
    case $? in
    0) echo "ok $number - $name: $(tail -n 1 "$program.log")" ;;
    77) echo "ok $number # SKIP $name: the sanitisers cannot start; they need setarch -R, or vm.mmap_rnd_bits=28" ;;
    *)
        echo "not ok $number - $name"
        grep -v '^#[0-9]' "$program.log" | tail -n 80 | cut -c 1-300 | sed 's/^/# /'
        ((++failures))
        ;;
    esac
done
((failures == 0))
