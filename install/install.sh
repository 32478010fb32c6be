#!/bin/sh
# usage: install.sh [PREFIX]
# Installs the program, its manual and its completions from this checkout. It adds no hook and
# deletes nothing: that takes `git worktree-care install` or `clean`.
set -eu

for tool in go git; do
	command -v $tool >/dev/null || {
		echo "error: $tool was not found on PATH; install it, and run this again" >&2
		exit 1
	}
done

on_path() {
	case :$PATH: in *:"$1":* | *:"$1"/:*) ;; *) return 1 ;; esac
}

# Git finds the program on PATH, and man finds the manual beside it.
prefix=${1:-${PREFIX:-}}
for usual in "$HOME/.local" "$(go env GOPATH)" "$HOME"; do
	if [ -z "$prefix" ] && on_path "$usual/bin"; then prefix=$usual; fi
done
case ${prefix:=$HOME/.local} in \~ | \~/*) prefix=$HOME${prefix#?} ;; esac

"$(dirname "$0")/stage.sh" "$prefix"
prefix=$(cd "$prefix" && pwd)

printf 'Installed git-worktree-care in %s/bin. The manual: git help worktree-care\n' "$prefix"
if ! on_path "$prefix/bin"; then
	# shellcheck disable=SC2016 # to be pasted
	printf 'That folder is not on PATH yet. Add this to your shell'\''s profile:\n    export PATH="%s/bin:$PATH"\n' "$prefix"
fi
case ${SHELL:-} in
*/zsh) printf 'For completion, add %s/share/zsh/site-functions to fpath before compinit.\n' "$prefix" ;;
esac
printf '\n$ git worktree-care list\n'
PATH=$prefix/bin:$PATH git worktree-care list
