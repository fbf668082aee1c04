#!/usr/bin/env bash
# Usage: target-libs.sh TARGET
# Prints a folder to pass to make as TARGET_PREFIX, with static builds of Jansson and, for Linux, cmocka. The first
# time, it builds them from Debian's source packages into the user's cache.
set -euo pipefail

target=$1
scripts=$(cd "$(dirname "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof
prefix=$cache/libs-$target
read -ra cc < <(sed -n "s/^TARGET_CC_$target := //p" "$scripts/targets.mk") ||
    { echo "target-libs.sh: unknown target \"$target\"" >&2; exit 2; }

fetch_sources() {
    mkdir "$scratch/sources"
    (cd "$scratch" && "$scripts/private-apt.sh" source source --download-only jansson cmocka)
    for name in jansson cmocka; do
        dpkg-source --no-check --no-copy -q -x "$scratch/$name"_*.dsc "$scratch/sources/$name"
    done
    publish "$scratch/sources" "$cache/sources"
}

# publish FROM TO: by renaming, so that an interrupted run leaves nothing half made. Another run may have been first.
publish() {
    mv -T "$1" "$2" 2>/dev/null || [[ -d $2 ]]
}

# archive NAME COMPILER_ARGUMENT...
# The libraries' own configuration would need CMake and run dozens of probes, whose answers are known for these targets.
archive() {
    mkdir "$scratch/$1"
    (cd "$scratch/$1" && "${cc[@]}" -O2 -w -I"$scratch/prefix/include" -c "${@:2}")
    "${ar[@]}" rcs "$scratch/prefix/lib/lib$1.a" "$scratch/$1"/*.o
}

build_jansson() {
    local source=$cache/sources/jansson/src
    cp "$source/jansson.h" "$scratch/prefix/include"
    sed -e 's/@json_inline@/inline/' -e 's/@json_have_[a-z_]*@/1/' "$source/jansson_config.h.in" \
        >"$scratch/prefix/include/jansson_config.h"
    touch "$scratch/jansson_private_config.h"
    archive jansson -I"$scratch" -DHAVE_{STDINT_H,UNISTD_H,FCNTL_H,SCHED_H,SYS_{STAT,TIME,TYPES}_H,GETPID,GETTIMEOFDAY}=1 \
        -DHAVE_{OPEN,CLOSE,READ,ATOMIC_BUILTINS}=1 -DUSE_{URANDOM,WINDOWS_CRYPTOAPI}=1 "$source"/*.c
}

build_cmocka() {
    local source=$cache/sources/cmocka
    cp "$source/include/cmocka.h" "$scratch/prefix/include"
    archive cmocka -I"$source/include" -D_GNU_SOURCE -DHAVE_{MALLOC,INTTYPES,SIGNAL,STRINGS}_H=1 \
        -DHAVE_{SIGLONGJMP,STRSIGNAL,STRUCT_TIMESPEC,GCC_THREAD_LOCAL_STORAGE}=1 "$source/src/cmocka.c"
}

if [[ ! -d $prefix ]]; then
    if [[ ${cc[0]} == zig ]]; then
        cc[0]=$("$scripts/zig-path.sh")
        ar=("${cc[0]}" ar)
        [[ $target != macos-* ]] || ar+=(--format=darwin)
    else
        command -v "${cc[0]}" >/dev/null || { echo "The compiler for $target, ${cc[0]}, is missing." >&2; exit 1; }
        ar=("$("${cc[@]}" -print-prog-name=ar)")
    fi
    echo "Building Debian's libraries for $target in $prefix" >&2
    mkdir -p "$cache"
    scratch=$(mktemp -d "$cache/building.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    mkdir -p "$scratch"/prefix/{include,lib}
    {
        [[ -d $cache/sources ]] || fetch_sources
        build_jansson
        [[ $target != linux-* ]] || build_cmocka
    } >&2
    publish "$scratch/prefix" "$prefix"
fi
echo "$prefix"
