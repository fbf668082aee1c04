# shellcheck shell=bash
# Functions that fetch from conda-forge and Debian into the user's cache, and need no root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/jlockprof

# Sets scratch to a folder in the cache, which goes when the script ends.
make_scratch() {
    mkdir -p "$cache"
    scratch=$(mktemp -d "$cache/building.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}

# publish FROM TO: by renaming, so that an interrupted run leaves nothing half made. Another run may have been first.
publish() {
    mv -T "$1" "$2" 2>/dev/null || [[ -d $2 ]]
}

# conda_install PREFIX OTHER_WAY PACKAGE [FLAG]...
conda_install() {
    if ! command -v micromamba >/dev/null; then
        echo "$3 is fetched with micromamba, which is missing. Install micromamba and put it on PATH, or $2." >&2
        return 1
    fi
    echo "Installing conda-forge's ${*:3} in $cache" >&2
    micromamba create --quiet --yes --prefix "$1" --override-channels -c conda-forge "${@:3}" >&2
}

# Prints the path of zig, which compiles for macOS.
zig_path() {
    command -v zig && return
    [[ -x $cache/zig/bin/zig ]] || conda_install "$cache/zig" "put zig there" zig=0.15 || return
    echo "$cache/zig/bin/zig"
}

# private_apt source|ARCHITECTURE APT_GET_ARGUMENT...
# Runs apt-get on this machine's repositories, for their source packages or for another architecture. Its lists are
# temporary, so it leaves the system's sources and architectures alone. It is for downloading only.
private_apt() (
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
)
