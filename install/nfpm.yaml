# The .deb and the .rpm. package.sh runs nfpm in a folder that stage.sh has filled.
name: git-worktree-care
arch: ${ARCH}
version: ${VERSION}
maintainer: ${MAINTAINER}
section: vcs
description: Reclaims the disk from idle git worktrees, and can undo every removal
contents:
  - {src: bin/git-worktree-care, dst: /usr/bin/git-worktree-care}
  - {src: share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: share/man/man7/*, dst: /usr/share/man/man7/}
  - {src: share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
  - {src: share/fish/vendor_conf.d/*, dst: /usr/share/fish/vendor_conf.d/}
  - {src: share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
  - {src: share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
overrides:
  deb: {depends: ["git (>= 1:2.38)"]}
  rpm: {depends: ["git-core >= 2.38"]}
