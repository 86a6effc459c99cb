# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An apt with package lists of its own, so that any user can download from any Debian suite
# without touching the host's sources.

# own_mirror ARCHIVE: where this system's apt finds "debian" or "debian-security", if anywhere.
own_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI)' 2>/dev/null |
		sed -nE "s,/$,,; \,/$1(\.list)?$,p" | sed -n 1p || true
}

DEBIAN_MIRROR=${DEBIAN_MIRROR:-$(own_mirror debian)}
DEBIAN_SECURITY_MIRROR=${DEBIAN_SECURITY_MIRROR:-$(own_mirror debian-security)}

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
	: "${DEBIAN_MIRROR:?apt has no Debian source here, so set this to the address of a mirror}"
	mkdir -p "$apt_state/lists/partial" "$apt_state/none"
	{
		echo "$source $DEBIAN_MIRROR $2 main"
		[[ $2 = *-backports ]] ||
			echo "$source ${DEBIAN_SECURITY_MIRROR:-$DEBIAN_MIRROR-security} $2-security main"
	} >"$apt_state/sources.list"
	private_apt get update --error-on=any
}
