#!/usr/bin/env bash
# Usage: private-apt.sh source|ARCHITECTURE APT_GET_ARGUMENT...
# Runs apt-get on this machine's repositories, for their source packages or for another architecture. Its lists are
# temporary, so it needs no root and leaves the system's sources and architectures alone. It is for downloading only.
set -euo pipefail
shopt -s nullglob

kind=$1
shift
command -v apt-get >/dev/null || { echo "Debian's $kind packages are fetched with apt-get, which is missing." >&2; exit 1; }
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{sources,lists/partial,cache/archives/partial}
touch "$state/status"

type=deb architecture=$kind
[[ $kind != source ]] || type=deb-src architecture=$(dpkg --print-architecture)
list='' parts=''
eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
for file in "$list" "$parts"/*.list "$parts"/*.sources; do
    [[ ! -r $file ]] || sed -E -e '/^deb-src[[:space:]]/d' -e "s/^deb([[:space:]])/$type\\1/" \
        -e "s/^Types:.*/Types: $type/" "$file" >"$state/sources/${file##*/}"
done

# The hooks look after the system's lists and cache. The user _apt cannot enter a private folder.
cat >"$state/apt.conf" <<END
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Architectures;
APT::Architecture "$architecture";
APT::Architectures { "$architecture"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::Etc::sourcelist "/dev/null";
Dir::Etc::sourceparts "$state/sources";
Dir::State::lists "$state/lists";
Dir::State::status "$state/status";
Dir::State::extended_states "$state/extended_states";
Dir::Cache "$state/cache";
END

apt-get -qq -c "$state/apt.conf" update || echo "apt-get update failed; trying the package lists that came." >&2
apt-get -qq -c "$state/apt.conf" "$@"
