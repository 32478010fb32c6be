package proc

import (
	"maps"
	"os"
	"syscall"
	"time"
)

// identity tells a process from a later one with its pid.
type identity struct {
	pid   int
	start int64
}

// family is the descendants of this process that have been seen and are still running.
type family map[identity]bool

// update passes over the process spared, and those beneath it.
func (f family) update(spared int) {
	table, members := parents(), map[int]bool{os.Getpid(): true}
	maps.DeleteFunc(table, func(p identity, _ int) bool { return p.pid == spared })
	for p := range f {
		if _, running := table[p]; running {
			members[p.pid] = true
		} else {
			delete(f, p)
		}
	}
	for grown := true; grown; {
		grown = false
		for p, parent := range table {
			if members[parent] && !members[p.pid] {
				f[p], members[p.pid], grown = true, true, true
			}
		}
	}
}

// end asks every descendant to stop, and after a grace kills those that have not.
func (f family) end(spared func() int) {
	asked := family{}
	for start := time.Now(); time.Since(start) < 2*grace; time.Sleep(10 * time.Millisecond) {
		f.update(spared())
		if reap(0); len(f) == 0 {
			break
		}
		for p := range f {
			if time.Since(start) > grace {
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
			} else if !asked[p] {
				asked[p] = true
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
			}
		}
	}
}
