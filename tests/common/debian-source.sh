#!/usr/bin/env bash
# Usage: debian-source.sh NAME
# Prints the folder of Debian's unpacked source package NAME, downloading it on first use.
# Treat the folder as read-only: copy it before building. The system's apt state is left alone.
set -euo pipefail

name=${1:?usage: debian-source.sh NAME}
cache=${TC_CORPUS:-${XDG_CACHE_HOME:-$HOME/.cache}/tc-corpus}
tree=$cache/src/$name

# One download at a time, since they share apt's state.
mkdir -p "$cache"
exec 9>"$cache/lock"
[[ -d $tree ]] || flock 9

if [[ ! -d $tree ]]; then
  state=$cache/apt
  apt=(apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$state/parts"
    -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state"/{parts,cache,lists/partial} "$cache/src"
  # The first stanza only: the security suite lists sources that mirrors may not carry.
  sed -e '/^$/q' -e 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources \
    >"$state/parts/source.sources"
  "${apt[@]}" update >&2

  download=$(mktemp -d "$cache/download.XXXXXX")
  trap 'rm -rf "$download"' EXIT
  (cd "$download" && "${apt[@]}" source --only-source --download-only "$name" && dpkg-source -q -x ./*.dsc tree) >&2
  mv "$download/tree" "$tree"
fi
echo "$tree"
