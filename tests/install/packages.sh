#!/usr/bin/env bash
# packages.sh FOLDER   unpacks the tarball and the .deb that are there, and runs the demo of each with an empty
# environment, in a mount namespace that hides this checkout and the toolchain in it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar --extract --file "$1"/cuzk-*.tar.xz --directory "$work"
dpkg-deb --extract "$1"/cuzk-*.deb "$work/deb"

for prefix in "$work"/cuzk-* "$work/deb/usr"; do
    echo "== $prefix"
    # shellcheck disable=SC2016 # The inner shell expands them.
    env --ignore-environment PATH=/usr/bin:/bin unshare --map-root-user --mount \
        sh -c 'cd / && mount --types tmpfs none "$1" && "$2"' sh "$PWD" "$prefix/share/cuzk/demo/demo.sh"
done
