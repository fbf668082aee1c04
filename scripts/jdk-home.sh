#!/usr/bin/env bash
# Usage: jdk-home.sh VERSION
# Prints the home of conda-forge's OpenJDK of that major version, installing it in the user's cache the first time.
set -euo pipefail

version=$1
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof/jdk-$version

if [[ ! -x $prefix/bin/java ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "JDK $version is fetched with micromamba, which is missing. Install micromamba and put it on PATH," >&2
        echo "or link a JDK $version of your own to $prefix." >&2
        exit 1
    fi
    echo "Installing conda-forge's openjdk $version in $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "openjdk=$version" >&2
fi

java=$(realpath "$prefix/bin/java")
echo "${java%/bin/java}"
