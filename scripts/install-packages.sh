#!/usr/bin/env bash
# Usage: install-packages.sh agent|demo|test|bench|format|lint...
# Installs the Debian packages that these jobs lack, or says what to install. It looks for the tool or file rather
# than the package, so one that came from elsewhere is accepted.
set -euo pipefail

missing=()

# need PACKAGE PROBE...
need() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

need_jar() {
    need "$1" test -f "${JAR_DIR:-/usr/share/java}/$2.jar"
}

need_header() {
    need "$1" has_header "$2"
}

# shellcheck disable=SC2317 # called through need
has_header() {
    # shellcheck disable=SC2086 # as in make, these may hold several words
    echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} ${CFLAGS:-} -E -
}

for job in "$@"; do
    case $job in
    agent)
        need make command -v make
        compiler=${CC:-cc}
        need gcc command -v "${compiler%% *}"
        need_header libc6-dev stdio.h
        need_header uthash-dev uthash.h
        need default-jdk-headless command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac"
        ;;
    demo)
        need_jar libtomcat10-embed-java tomcat10-embed-core
        need_jar liblog4j1.2-java log4j-1.2
        ;;
    test)
        need_header libcmocka-dev cmocka.h
        need_jar junit5 junit-jupiter-engine
        need_jar libjackson2-databind-java jackson-databind
        ;;
    bench)
        need wrk command -v wrk
        ;;
    format)
        need clang-format command -v clang-format
        ;;
    lint)
        need clang-tidy command -v clang-tidy
        need shellcheck command -v shellcheck
        ;;
    *)
        echo "install-packages.sh: unknown job \"$job\"" >&2
        exit 2
        ;;
    esac
done
((${#missing[@]})) || exit 0

give_up() {
    echo "Cannot install packages: $1. Install these, or your system's equivalents, and try again:" >&2
    echo "    sudo apt-get install ${missing[*]}" >&2
    exit 1
}

command -v apt-get >/dev/null || give_up "there is no apt-get"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
if ((EUID != 0)); then
    command -v sudo >/dev/null || give_up "this user is not root, and there is no sudo"
    # With no terminal, nobody can answer a password prompt.
    [[ -t 0 ]] || sudo -n true 2>/dev/null || give_up "sudo wants a password"
    apt=(sudo "${apt[@]}")
fi

echo "Installing Debian packages: ${missing[*]}"
"${apt[@]}" update || echo "apt-get update failed; trying the package lists that are here." >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null || give_up "apt-get failed"
