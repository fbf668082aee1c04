#!/usr/bin/env bash
# Usage: jdk-home.sh VERSION|windows-x64|linux-arm64
# Prints the home of conda-forge's OpenJDK of that major version, of its JDK 17 for Windows, or of Debian's JRE for ARM,
# whose parent folder is a root for `qemu-aarch64 -L`. The first time, it is fetched into the user's cache.
set -euo pipefail
source "$(dirname "$0")/fetch.sh"

# unpack_arm64_jre ROOT
unpack_arm64_jre() {
    local jre package link
    echo "Unpacking Debian's arm64 JRE in $1" >&2
    make_scratch
    cd "$scratch"
    jre=openjdk-17-jre-headless
    [[ $(apt-cache depends default-jre-headless) =~ openjdk-[0-9]+-jre-headless ]] && jre=${BASH_REMATCH[0]}
    private_apt arm64 download "$jre" libc6 libgcc-s1 libstdc++6 zlib1g >&2
    for package in *.deb; do
        dpkg-deb -x "$package" root
    done
    # Absolute links, such as the JRE's to /etc, would lead to this machine's own files.
    find root -type l -lname '/*' | while read -r link; do
        ln -sfnr "root$(readlink "$link")" "$link"
    done
    [[ -e root/lib ]] || ln -s usr/lib root/lib
    ln -s "usr/lib/jvm/java-${jre//[^0-9]/}-openjdk-arm64" root/jre
    publish root "$1"
}

case $1 in
linux-arm64)
    [[ -d $cache/arm64-jre ]] || unpack_arm64_jre "$cache/arm64-jre"
    echo "$cache/arm64-jre/jre"
    ;;
windows-x64)
    home=$cache/$1/Library/lib/jvm
    if [[ ! -f $home/bin/java.exe ]]; then
        make_scratch
        conda_install "$scratch/jdk" "link a Windows JDK 17 of your own to $home" openjdk=17 --platform win-64
        rm -rf "${cache:?}/$1"
        publish "$scratch/jdk" "$cache/$1"
    fi
    echo "$home"
    ;;
*)
    prefix=$cache/jdk-$1
    [[ -x $prefix/bin/java ]] || conda_install "$prefix" "link a JDK $1 of your own to $prefix" "openjdk=$1"
    java=$(realpath "$prefix/bin/java")
    echo "${java%/bin/java}"
    ;;
esac
