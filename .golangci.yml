version: "2"
run:
  build-tags: [urfave_cli_no_docs]
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, lll, misspell, nolintlint, revive, unparam, usetesting, wastedassign]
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
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      ignore-rules: [cancelled, spelt, misspelt]
    usetesting:
      os-mkdir-temp: false
    depguard:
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
          allow: [cmp$, errors$, fmt$, maps$, slices$, strings$, time$, worktree-care/internal/config$, worktree-care/internal/text$]
        ui-only-draws:
          files: ["**/internal/ui/*", "!$test"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: ui knows nothing of worktrees}]
          allow: [worktree-care/internal/text$]
  exclusions:
    rules:
      - path-except: ^internal/
        linters: [lll]
      - path: _test\.go$
        linters: [lll]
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
