version: "2"
run:
  build-tags: [urfave_cli_no_docs]
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unparam, usetesting, wastedassign]
  settings:
    errcheck:
      exclude-functions:
        # Files that were written are closed, and checked, where they are written.
        - (*os.File).Close
        - (*github.com/gofrs/flock.Flock).Close
        - syscall.Close
        - golang.org/x/sys/unix.Close
        - fmt.Fprintf
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Root\.)?RemoveAll$
          msg: only folder.Delete deletes a tree; RemoveAll goes into mounts and stops half way
        - pattern: ^fmt\.Print
          msg: print through package ui, which makes names safe for a terminal
    misspell:
      ignore-rules: [cancelled, spelt, misspelt]
    usetesting:
      os-mkdir-temp: false
    depguard:
      # Imports point down the list in internal/README.md. A rule denies what lies above
      # its package or, where that is shorter, allows only what lies below.
      rules:
        processes:
          files: ["**/internal/**", "!**/internal/proc/*", "!**/internal/failpoint/faults.go", "!$test"]
          deny: [{pkg: os/exec, desc: only package proc starts processes}]
        tests-stand-apart:
          files: ["**/test/**"]
          deny: [{pkg: worktree-care/internal, desc: end-to-end tests share no code with the product}]
        policy-does-no-io:
          files: ["**/internal/policy/*", "!$test"]
          list-mode: strict
          allow: [fmt, strings, time, worktree-care/internal/config, worktree-care/internal/text]
        ui:
          files: ["**/internal/ui/*"]
          deny: [{pkg: worktree-care/internal/cli}]
        reclaim:
          files: ["**/internal/reclaim/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}]
        review:
          files: ["**/internal/review/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}, {pkg: worktree-care/internal/reclaim}]
        setup:
          files: ["**/internal/setup/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}, {pkg: worktree-care/internal/reclaim}, {pkg: worktree-care/internal/review}]
        task:
          files: ["**/internal/task/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}, {pkg: worktree-care/internal/reclaim}, {pkg: worktree-care/internal/review}, {pkg: worktree-care/internal/setup}]
        archive:
          files: ["**/internal/archive/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}, {pkg: worktree-care/internal/reclaim}, {pkg: worktree-care/internal/review}, {pkg: worktree-care/internal/setup}, {pkg: worktree-care/internal/task}]
        inventory:
          files: ["**/internal/inventory/*"]
          deny: [{pkg: worktree-care/internal/cli}, {pkg: worktree-care/internal/ui}, {pkg: worktree-care/internal/reclaim}, {pkg: worktree-care/internal/review}, {pkg: worktree-care/internal/setup}, {pkg: worktree-care/internal/task}, {pkg: worktree-care/internal/archive}]
        folder:
          files: ["**/internal/folder/*"]
          list-mode: lax
          allow: [worktree-care/internal/inuse, worktree-care/internal/config, worktree-care/internal/git, worktree-care/internal/state, worktree-care/internal/proc, worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        inuse:
          files: ["**/internal/inuse/*"]
          list-mode: lax
          allow: [worktree-care/internal/config, worktree-care/internal/git, worktree-care/internal/state, worktree-care/internal/proc, worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        config:
          files: ["**/internal/config/*"]
          list-mode: lax
          allow: [worktree-care/internal/git, worktree-care/internal/state, worktree-care/internal/proc, worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        git:
          files: ["**/internal/git/*"]
          list-mode: lax
          allow: [worktree-care/internal/state, worktree-care/internal/proc, worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        state:
          files: ["**/internal/state/*"]
          list-mode: lax
          allow: [worktree-care/internal/proc, worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        proc:
          files: ["**/internal/proc/*"]
          list-mode: lax
          allow: [worktree-care/internal/failpoint, worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        step:
          files: ["**/internal/failpoint/*"]
          list-mode: lax
          allow: [worktree-care/internal/fault, worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        fault:
          files: ["**/internal/fault/*"]
          list-mode: lax
          allow: [worktree-care/internal/text]
          deny: [{pkg: worktree-care}]
        text:
          files: ["**/internal/text/*"]
          list-mode: lax
          deny: [{pkg: worktree-care}]
  exclusions:
    rules:
      - path: (^test/|_test\.go$)
        linters: [forbidigo]
      - path: (^test/|_test\.go$)
        source: defer os\.RemoveAll
        linters: [errcheck]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
