# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An apt with package lists of its own, so that any user can download from any Debian suite
# without touching the host's sources.

DEBIAN_MIRROR=${DEBIAN_MIRROR:-http://deb.debian.org/debian}

# private_apt get|cache ARGUMENT...
private_apt() {
	"apt-$1" -qq -o Dir::Etc::SourceList="$apt_state/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::Etc::PreferencesParts="$apt_state/none" -o Dir::State::Lists="$apt_state/lists" \
		-o Dir::State::Status=/dev/null -o Dir::Cache="$apt_state" -o Acquire::Languages=none \
		-o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::Retries=3 \
		-o APT::Architecture=amd64 -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# private_apt_open FOLDER SUITE
private_apt_open() {
	local source='deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	apt_state=$1
	mkdir -p "$apt_state/lists/partial" "$apt_state/none"
	{
		echo "$source $DEBIAN_MIRROR $2 main"
		[[ $2 = *-backports ]] || echo "$source $DEBIAN_MIRROR-security $2-security main"
	} >"$apt_state/sources.list"
	private_apt get update --error-on=any
}
