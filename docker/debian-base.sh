#!/bin/sh
# Makes a base image from this machine's Debian mirror, for where no image registry can be reached.
# Usage, as root: docker/debian-base.sh NAME; then `grader image --base NAME`.
set -eu
name=$1
. /etc/os-release
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' "Release: $VERSION_CODENAME" \
    "Origin: Debian" | head -n 1)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=python3,libseccomp2 "$VERSION_CODENAME" "$root" "$mirror" >/dev/null
rm -rf "$root"/var/cache/apt "$root"/var/lib/apt/lists "$root"/usr/share/doc "$root"/usr/share/locale
tar -C "$root" -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' - "$name"
