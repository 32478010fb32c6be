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
        cli-only-parses-and-prints:
          files: ["**/internal/cli/*", "!$test"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: cli reaches everything else through package care}]
          allow:
            - worktree-care/internal/care$
            - worktree-care/internal/ui$
            - worktree-care/internal/text$
            - worktree-care/internal/fault$
        ui-only-draws:
          files: ["**/internal/ui/*", "!$test"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: ui knows nothing of worktrees}]
          allow: [worktree-care/internal/text$]
        # BEGIN rules made from internal/layers.txt by `go test ./test/layers -update`
        layer-cli:
          files: ["**/internal/cli/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/cli$
            - worktree-care/internal/ui$
            - worktree-care/internal/care$
            - worktree-care/internal/reclaim$
            - worktree-care/internal/review$
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-ui:
          files: ["**/internal/ui/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/ui$
            - worktree-care/internal/care$
            - worktree-care/internal/reclaim$
            - worktree-care/internal/review$
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-care:
          files: ["**/internal/care/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/care$
            - worktree-care/internal/reclaim$
            - worktree-care/internal/review$
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-reclaim:
          files: ["**/internal/reclaim/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/reclaim$
            - worktree-care/internal/review$
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-review:
          files: ["**/internal/review/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/review$
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-selftest:
          files: ["**/internal/selftest/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/selftest$
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-setup:
          files: ["**/internal/setup/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/setup$
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-task:
          files: ["**/internal/task/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/task$
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-archive:
          files: ["**/internal/archive/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/archive$
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-store:
          files: ["**/internal/store/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/store$
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-inventory:
          files: ["**/internal/inventory/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/inventory$
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-policy:
          files: ["**/internal/policy/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/policy$
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-inuse:
          files: ["**/internal/inuse/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/inuse$
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-agent:
          files: ["**/internal/agent/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/agent$
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-folder:
          files: ["**/internal/folder/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/folder$
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-config:
          files: ["**/internal/config/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/config$
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-git:
          files: ["**/internal/git/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/git$
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-state:
          files: ["**/internal/state/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/state$
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-proc:
          files: ["**/internal/proc/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/proc$
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-fileio:
          files: ["**/internal/fileio/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/fileio$
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-failpoint:
          files: ["**/internal/failpoint/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/failpoint$
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-fault:
          files: ["**/internal/fault/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/fault$
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-text:
          files: ["**/internal/text/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/text$
            - worktree-care/internal/pathname$
        layer-pathname:
          files: ["**/internal/pathname/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
            - worktree-care/internal/pathname$
        unlisted:
          deny: [{pkg: worktree-care/internal, desc: add the importing package to internal/layers.txt}]
          files:
            - "**/internal/**"
            - "!**/internal/cli/*"
            - "!**/internal/ui/*"
            - "!**/internal/care/*"
            - "!**/internal/reclaim/*"
            - "!**/internal/review/*"
            - "!**/internal/selftest/*"
            - "!**/internal/setup/*"
            - "!**/internal/task/*"
            - "!**/internal/archive/*"
            - "!**/internal/store/*"
            - "!**/internal/inventory/*"
            - "!**/internal/policy/*"
            - "!**/internal/inuse/*"
            - "!**/internal/agent/*"
            - "!**/internal/folder/*"
            - "!**/internal/config/*"
            - "!**/internal/git/*"
            - "!**/internal/state/*"
            - "!**/internal/proc/*"
            - "!**/internal/fileio/*"
            - "!**/internal/failpoint/*"
            - "!**/internal/fault/*"
            - "!**/internal/text/*"
            - "!**/internal/pathname/*"
        # END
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
