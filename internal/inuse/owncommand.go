package inuse

import (
	"os"
	"slices"
)

// ownCommand is the command line that we were started by: the shells above us, and the rest of our pipeline.
// It may name a worktree, but only to tell us which one is meant, so that is no use of it.
type ownCommand struct {
	ancestors []process
	pipeline  map[int]bool // by pid
}

func findOwnCommand(processes []process) ownCommand {
	ancestors := ancestorsAmong(processes)
	return ownCommand{ancestors: ancestors, pipeline: pipelineAmong(processes, ancestors)}
}

// pathsNamedBy returns the paths in a process's command line that count as its use.
func (c ownCommand) pathsNamedBy(p process) []string {
	if p.runsThisProgram() || c.pipeline[p.pid] {
		return nil
	}
	// Arguments are compared, not pids, since a subshell has the command line of the shell that it came from.
	for _, ancestor := range c.ancestors {
		if slices.Equal(ancestor.args, p.args) {
			return p.interpretedFile()
		}
	}
	return p.namedPaths()
}

// ancestorsAmong returns our parent, its parent, and so on.
func ancestorsAmong(processes []process) []process {
	var ancestors []process
	pid := os.Getppid()
	for len(ancestors) < len(processes) { // bounded, since a reused pid can make a loop
		ancestor, found := findProcess(processes, pid)
		if !found {
			break
		}
		ancestors = append(ancestors, ancestor)
		pid = ancestor.parent
	}
	return ancestors
}

// pipelineAmong returns the pids of the processes that are joined to us by a chain of pipes.
func pipelineAmong(processes, ancestors []process) map[int]bool {
	pipeline := map[int]bool{}
	self, found := findProcess(processes, os.Getpid())
	if !found {
		return pipeline
	}
	inherited := inheritedPipes(ancestors)
	toFollow := slices.Clone(self.pipes)
	for len(toFollow) > 0 {
		pipe := toFollow[0]
		toFollow = toFollow[1:]
		if inherited[pipe] {
			continue
		}
		for _, p := range processes {
			if !pipeline[p.pid] && slices.Contains(p.pipes, pipe) {
				pipeline[p.pid] = true
				toFollow = append(toFollow, p.pipes...)
			}
		}
	}
	return pipeline
}

// inheritedPipes returns the pipes that our shells have too. They are not our pipeline's: background jobs share them.
func inheritedPipes(ancestors []process) map[string]bool {
	inherited := map[string]bool{}
	for _, ancestor := range ancestors {
		if ancestor.runsThisProgram() {
			continue
		}
		for _, pipe := range ancestor.pipes {
			inherited[pipe] = true
		}
	}
	return inherited
}
