package terminal

import (
	"os"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestTheManualsShellFunction(t *testing.T) {
	page, err := os.ReadFile(sandbox.Source() + "/man/git-worktree-care-tasks.md")
	sandbox.Must(t, err)
	for shell, language := range map[string]string{"bash": "sh", "zsh": "sh", "fish": "fish"} {
		t.Run(shell, func(t *testing.T) {
			w := sandbox.New(t)
			w.Need(shell)
			_, function, _ := strings.Cut(string(page), "```"+language+"\n")
			function, _, _ = strings.Cut(function, "```")
			home := w.Path("odd; name *\nfolder")
			w.Config("worktreeDir", home)
			got := w.Run(shell, "-c", function+`
				wt new job && git branch --show-current
				cd ~/repo && git worktree-care remove job >/dev/null
				wt open nothing || pwd
				wt open -h | grep -c 'Restore a worktree'
				wt open job && git branch --show-current`)
			got.OK().StdoutIs("job\n" + w.Repo + "\n1\njob\n")
		})
	}
}
