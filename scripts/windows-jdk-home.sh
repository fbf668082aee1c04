#!/usr/bin/env bash
# Usage: windows-jdk-home.sh
# Prints the home of conda-forge's OpenJDK 17 for Windows, installing it in the user's cache the first time.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof/windows-x64
home=$prefix/Library/lib/jvm

if [[ ! -f $home/bin/java.exe ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "The Windows JDK is fetched with micromamba, which is missing. Install micromamba and put it on PATH," >&2
        echo "or link a Windows JDK 17 of your own to $home." >&2
        exit 1
    fi
    echo "Installing conda-forge's openjdk 17 for win-64 in $prefix" >&2
    # A failure leaves half a prefix, which must not pass for a whole one.
    partial=$prefix.partial
    rm -rf "$partial"
    micromamba create --quiet --yes --prefix "$partial" --platform win-64 --override-channels -c conda-forge \
        openjdk=17 >&2
    rm -rf "$prefix"
    mv "$partial" "$prefix"
fi
echo "$home"
