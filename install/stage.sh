#!/bin/sh
# usage: stage.sh DIR
# Builds the program, for GOOS and GOARCH if they are set, and lays it out under DIR with its
# manual and completions, as under /usr or ~/.local.
set -eu
mkdir -p "$1"
dir=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

commit=$(git rev-parse HEAD 2>/dev/null || true)
[ -z "$commit" ] || [ -z "$(git --no-optional-locks status --porcelain)" ] || commit=$commit-dirty
cli=worktree-care/internal/cli
CGO_ENABLED=0 go build -buildvcs=false -tags urfave_cli_no_docs \
	-ldflags "-s -w -X $cli.commit=$commit -X $cli.release=${VERSION:-development}" -o "$dir/bin/" ./git-worktree-care

put() {
	mkdir -p "$dir/share/${2%/*}"
	cp "$1" "$dir/share/$2"
	chmod 644 "$dir/share/$2"
}
for page in man/roff/*; do
	put "$page" "man/man${page##*.}/${page##*/}"
done
put install/completions/bash bash-completion/completions/git-worktree-care
put install/completions/zsh zsh/site-functions/_git-worktree-care
put install/completions/fish fish/vendor_conf.d/git-worktree-care.fish
