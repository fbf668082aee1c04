#!/usr/bin/env bash
# Usage: arm64-jre.sh
# Prints a folder for `qemu-aarch64 -L`, with Debian's arm64 JRE at jre/ and the libraries that it needs. The first time,
# the packages are downloaded and unpacked, not installed, into the user's cache.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
root=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof/arm64-jre

if [[ ! -d $root ]]; then
    echo "Unpacking Debian's arm64 JRE in $root" >&2
    mkdir -p "${root%/*}"
    scratch=$(mktemp -d "$root.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    jre=$(apt-cache depends default-jre-headless | grep -om1 'openjdk-[0-9]*-jre-headless' || echo openjdk-17-jre-headless)
    "$scripts/private-apt.sh" arm64 download "$jre" libc6 libgcc-s1 libstdc++6 zlib1g >&2
    for package in *.deb; do
        dpkg-deb -x "$package" root
    done
    # Absolute links, such as the JRE's to /etc, would lead to this machine's own files.
    find root -type l -lname '/*' | while read -r link; do
        ln -sfnr "root$(readlink "$link")" "$link"
    done
    [[ -e root/lib ]] || ln -s usr/lib root/lib
    ln -s "usr/lib/jvm/java-${jre//[^0-9]/}-openjdk-arm64" root/jre
    mv -T root "$root"
fi
echo "$root"
