#!/bin/sh
# usage: package.sh [DIR]
# Builds into DIR (dist) static archives for Linux and macOS, a .deb and an .rpm for each
# architecture, and their checksums. VERSION defaults to the last tag, or to 0.0.0.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:-$root/dist}"
out=$(cd "${1:-$root/dist}" && pwd)
cd "$root"
umask 022

tag=$(git describe --tags --abbrev=0 2>/dev/null || echo 0.0.0)
VERSION=${VERSION:-${tag#v}}
MAINTAINER=${MAINTAINER:-$(git log -1 --format='%cn <%ce>')}
export VERSION MAINTAINER

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

for os in linux darwin; do
	for arch in amd64 arm64; do
		name=git-worktree-care_${VERSION}_${os}_$arch
		GOFLAGS=-trimpath GOOS=$os GOARCH=$arch install/stage.sh "$work/$name"
		tar -C "$work" -czf "$out/$name.tar.gz" "$name"
		[ $os = linux ] || continue
		for packager in deb rpm; do
			(cd "$work/$name" && ARCH=$arch "$work/nfpm" package --config "$root/install/nfpm.yaml" --packager $packager --target "$out")
		done
	done
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum git-worktree-care* >SHA256SUMS
else
	shasum -a 256 git-worktree-care* >SHA256SUMS
fi
cat SHA256SUMS
