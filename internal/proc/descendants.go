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

// descendants holds the processes beneath this one that have been seen and are still running.
// They are remembered, since one whose parent has ended may no longer be found by its ancestry.
type descendants map[identity]bool

// update drops those that have ended and adds new ones. It leaves out the process spared, and those beneath it.
func (d descendants) update(spared int) {
	table := parents()
	members := map[int]bool{os.Getpid(): true}
	maps.DeleteFunc(table, func(p identity, _ int) bool { return p.pid == spared })
	for p := range d {
		if _, running := table[p]; running {
			members[p.pid] = true
		} else {
			delete(d, p)
		}
	}
	// Each round adds at least one more generation.
	for grown := true; grown; {
		grown = false
		for p, parent := range table {
			if members[parent] && !members[p.pid] {
				d[p] = true
				members[p.pid] = true
				grown = true
			}
		}
	}
}

// end asks every descendant to stop, and after a grace kills those that have not.
func (d descendants) end(spared func() int) {
	asked := map[identity]bool{}
	start := time.Now()
	for time.Since(start) < 2*grace {
		d.update(spared())
		reap(anyChild, 0)
		if len(d) == 0 {
			break
		}
		for p := range d {
			if time.Since(start) > grace {
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
			} else if !asked[p] {
				asked[p] = true
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
}
