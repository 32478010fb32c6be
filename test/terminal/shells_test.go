package terminal

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestCompletionInEachShell(t *testing.T) {
	for shell, c := range map[string]struct{ setUp, start string }{
		"bash": {`mkdir -p "$XDG_DATA_HOME/bash-completion/completions"; care completion bash >"$XDG_DATA_HOME/bash-completion/completions/git-worktree-care"
			echo '. /usr/share/bash-completion/bash_completion; PS1="ready> "' >~/rc`, "bash --rcfile ~/rc"},
		"zsh": {`mkdir ~/functions; care completion zsh >~/functions/_git-worktree-care
			echo 'fpath+=(~/functions); autoload -U compinit; compinit -u; PS1="ready> "' >~/.zshrc`, "zsh -d"},
		"fish": {`mkdir -p ~/.config/fish/conf.d "$XDG_DATA_HOME/fish/generated_completions" ~/.cache/fish/generated_completions
			care completion fish >~/.config/fish/conf.d/git-worktree-care.fish
			echo 'set fish_autosuggestion_enabled 0; function fish_prompt; echo "ready> "; end' >~/.config/fish/config.fish`, "fish"},
	} {
		t.Run(shell, func(t *testing.T) {
			w := sandbox.New(t)
			if w.Need(shell); shell == "bash" && !w.Exists("/usr/share/bash-completion/bash_completion") {
				t.Skip("needs bash-completion")
			}
			w.Add("gone", "")
			w.Sh(`care remove gone; git worktree add -q --detach ~/'odd $(name)'; ` + c.setUp)
			s := open(w, 120, c.start).await("ready>")
			for typed, completed := range map[string]string{
				"integ":               "integrate",
				"clean --trim":        "clean --trim-only",
				"list --pressure cri": "list --pressure critical",
				"archives show 2":     "archives show " + w.Archives()[0].ID,
				"rebase x cont":       "rebase x continue",
			} {
				s.press("git worktree-care "+typed, "Tab").await("worktree-care " + completed).press("C-u")
			}
			s.press("git worktree-care why od", "Tab").await("name").press("Enter").await("Worktree ~/odd $(name)")
			s.press("exit", "Enter").await("[exit 0]")
		})
	}
}

func TestTheInstallScriptGivesAProgramAndAManual(t *testing.T) {
	w := sandbox.New(t)
	w.Need("man")
	if os.Getenv("SANDBOX_NO_GO") != "" {
		t.Skip("this user has no Go cache")
	}
	w.Add("topic", "")
	caches, err := exec.Command("go", "env", "GOMODCACHE", "GOCACHE").Output()
	sandbox.Must(t, err)
	dirs := strings.Split(string(caches), "\n")
	w = w.With("GOMODCACHE="+dirs[0], "GOCACHE="+dirs[1], "GOTOOLCHAIN=local", "GOTELEMETRY=off", "PATH="+w.Path(".local/bin")+":"+os.Getenv("PATH"))
	w.Run(sandbox.Source()+"/install/install.sh").OK().Says("WORKTREE", "topic", "reclaimable")
	w.Try("git worktree-care --help | cat; man git-worktree-care-policy | cat").OK().Says("Git Manual", "EXIT STATUS", "NEVER TOUCHED")
	w.Care("--version").OK().Says("git-worktree-care development (commit ")
}
