#!/usr/bin/env bash
# Usage: test-targets.sh BUILD
# Tests the builds for other Unix platforms as far as this machine can, and ends with the totals. What cannot be
# fetched is skipped; what is here and does not build is a failure.
set -uo pipefail

scripts=$(dirname "$0")
build=$1/targets results=$1/results/test-targets
read -ra make <<<"${MAKE:-make}"
rm -rf "$results" && mkdir -p "$results" || exit

skip() {
    echo "SKIPPED $1: $2"
    echo "0 0 1" >"$results/$1.counts"
}

# check NAME COMMAND...
check() {
    if "${@:2}" >"$results/$1.log" 2>&1 </dev/null; then
        echo "$1: passed"
        echo "1 0 0" >"$results/$1.counts"
    else
        echo "FAILED $1" && cat "$results/$1.log"
        echo "0 1 0" >"$results/$1.counts"
        return 1
    fi
}

# build TARGET PREFIX GOAL...: without link-time optimisation, which would compile everything again for each test.
build() {
    env -u CC -u CPPFLAGS -u LDFLAGS "${make[@]}" TARGET="$1" TARGET_PREFIX="$2" BUILD="$build/$1" CFLAGS="-O2 -Werror" "${@:3}"
}

# test_linux TARGET [EMULATOR]
test_linux() {
    local prefix source programs=() flags=()
    if prefix=$("$scripts/target-libs.sh" "$1"); then
        for source in agent/tests/{base,classfile,cli,options,profile,record,report}/test_*.c; do
            programs+=("$build/$1/$(sed 's|^agent/||; s|\.c$||' <<<"$source")")
            flags+=(-c "${programs[-1]}")
        done
    else
        skip "$1-tests" "Jansson and cmocka could not be had"
    fi
    check "$1-build" build "$1" "$prefix" all "${programs[@]}" || return
    check "$1-library" "$scripts/check-library.sh" "$build/$1/libjlockprof.so"
    [[ -n $prefix ]] || return 0
    "$scripts/run-tests.sh" "$results/$1" -e "${2:-}" "${flags[@]}" |
        sed -E -e '/: [0-9]+ tests, failures: 0$/d' -e "s/^/$1 /"
    cat "$results/$1"/*.counts >"$results/$1-tests.counts"
}

# profile_on_arm64 ROOT PATTERN WORKLOAD ARGUMENT...: the report must match the pattern.
profile_on_arm64() {
    local report=$results/arm64-$3.txt
    timeout 120 qemu-aarch64 -L "$1" "$1/jre/bin/java" -Xshare:off -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
        "-agentpath:$(realpath "$build/linux-arm64/libjlockprof.so")=file=$report" -cp "$build/classes" \
        "workloads.$3" "${@:4}" && cat "$report" && grep -Eq "$2" "$report"
}

test_arm64_jvm() {
    local root
    root=$("$scripts/arm64-jre.sh") || { skip linux-arm64-jvm "Debian's arm64 JRE could not be had" && return; }
    check linux-arm64-workloads "${JAVA_HOME:+$JAVA_HOME/bin/}javac" --release 11 -encoding UTF-8 -g -d "$build/classes" \
        java-tests/workloads/{Cast,Stage,BlockedTime,Tangles}.java || return
    check linux-arm64-jvm-waits profile_on_arm64 "$root" 'At +workloads\.BlockedTime\.enter' BlockedTime
    check linux-arm64-jvm-deadlock profile_on_arm64 "$root" '^DEADLOCK of 3 threads' Tangles brief 3
}

# is_mac_agent LIBRARY PROCESSOR
is_mac_agent() {
    llvm-objdump --macho --private-header "$1" | grep -E "MH_MAGIC_64 +$2 .* DYLIB" &&
        diff <(printf '_Agent_On%s\n' Attach Load) <(llvm-nm -gUj "$1" | grep -Ev '^_+(mh_dylib_header|dso_handle)$') &&
        diff <(printf '%s\n' @rpath/libjlockprof.dylib /usr/lib/libSystem.B.dylib) \
            <(llvm-objdump --macho --dylibs-used "$1" | awk 'NR > 1 { print $1 }')
}

# test_macos TARGET PROCESSOR
test_macos() {
    local prefix
    "$scripts/zig-path.sh" >/dev/null || { skip "$1" "there is no zig" && return; }
    prefix=$("$scripts/target-libs.sh" "$1") || skip "$1-command" "Jansson could not be had"
    check "$1-build" build "$1" "$prefix" all ${prefix:+"$build/$1/jlockprof"} &&
        check "$1-library" is_mac_agent "$build/$1/libjlockprof.dylib" "$2"
}

# The emulated tests take longer than all the rest together.
# The cross compiler's glibc lacks the modules of iconv, which come with the JRE's.
modules=$("$scripts/arm64-jre.sh")/usr/lib/aarch64-linux-gnu/gconv
test_linux linux-arm64 "qemu-aarch64 -L /usr/aarch64-linux-gnu -E GCONV_PATH=$modules" && test_arm64_jvm &
test_linux linux-musl
test_macos macos-arm64 ARM64
test_macos macos-x64 X86_64
wait

"$scripts/sum-counts.sh" "$results"
