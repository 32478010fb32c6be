# Prints what must come back of the worktree that it runs in. The fixtures' .txt files are its output.
export LC_ALL=C GIT_OPTIONAL_LOCKS=0
find . -mindepth 1 -name .git -prune -o -name node_modules -prune -o -type f -printf '%M %n %T@ %p\n' -o -printf '%M %T@ %p -> %l\n' | sort
find . -name .git -prune -o -name node_modules -prune -o -type f -exec cksum {} + | sort
git status --porcelain=v2 --branch
git ls-files --stage -v
git reflog --format='%H %gs'
git for-each-ref refs/worktree
if [ -e lib/.git ]; then git -C lib reflog --format='%H %gs'; fi
cksum <"$(git rev-parse --git-path index)"
