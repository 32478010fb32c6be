package cli

import "worktree-care/install/completions"

// shells are those that have a completion script.
var shells = []string{"bash", "zsh", "fish"}

// completionResponse is a shell's completion script.
type completionResponse struct {
	Script string `json:"script"`
	Shell  string `json:"shell"`
}

// completionOf takes one of shells.
func completionOf(shell string) (*completionResponse, error) {
	script, err := completions.Files.ReadFile(shell)
	return &completionResponse{Script: string(script), Shell: shell}, err
}
