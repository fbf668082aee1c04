#!/bin/sh
# Usage: unshare --mount --pid --fork container.sh JDK WORKLOADS TEMP [WRAPPER...]
# Runs Puppet in a root that has the system, the JDK and the workloads, but neither the agent nor the host's /tmp.
# If TEMP is not /tmp, then /tmp is an absolute link to it. FOLDERS names more folders that anyone may write, and
# NOEXEC those of all these that are mounted noexec. The JVM works in /work.
set -eu
jdk=$1 workloads=$2 temp=$3
shift 3
[ $$ = 1 ] || { echo "container.sh mounts file systems, so it runs only under unshare" >&2; exit 2; }
umask 022
mkdir root
mount -t tmpfs -o mode=755 none root
cd root
for name in bin dev etc lib lib64 sbin usr; do
    if [ -d /$name ]; then
        mkdir $name
        mount --rbind /$name $name
    fi
done
mkdir jdk proc work
mount --bind "$jdk" jdk
mount -t proc none proc
cp -r "$workloads" classes
chmod -R a+rX classes
mkdir -m 1777 ".$temp"
# The host's would be shared with other tests.
[ ! -d dev/shm ] || mount -t tmpfs -o noexec none dev/shm
for folder in ${FOLDERS:-}; do
    mkdir -p ".$folder"
    chmod 1777 ".$folder"
done
for folder in ${NOEXEC:-}; do
    mount -t tmpfs -o noexec none ".$folder"
done
[ -d tmp ] || ln -s "$temp" tmp
exec chroot . env -C /work "$@" /jdk/bin/java -Xcheck:jni -Xmx256m -cp /classes workloads.Puppet
