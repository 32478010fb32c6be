package proc

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// identity tells a process from a later one with its pid.
type identity struct {
	pid   int
	start int64
}

// process is what the table of processes says of one.
type process struct {
	parent int
	name   string
}

// descendants holds the processes beneath this one that have been seen and are still running.
// They are remembered, since one whose parent has ended may no longer be found by its ancestry.
type descendants map[identity]process

// update drops those that have ended and adds new ones.
func (d descendants) update() {
	table := processTable()
	members := map[int]bool{os.Getpid(): true}
	for p := range d {
		if now, running := table[p]; running {
			d[p] = now
			members[p.pid] = true
		} else {
			delete(d, p)
		}
	}
	// Each round adds at least one more generation.
	for grown := true; grown; {
		grown = false
		for p, now := range table {
			if members[now.parent] && !members[p.pid] {
				d[p] = now
				members[p.pid] = true
				grown = true
			}
		}
	}
}

// bySession sorts out those in our own session. Of the others, it returns those whose parent is not among them.
func (d descendants) bySession() (ours, apart []identity) {
	session, _ := unix.Getsid(0)
	isApart := map[int]bool{}
	for p := range d {
		switch own, err := unix.Getsid(p.pid); {
		case err != nil: // it has just ended
		case own == session:
			ours = append(ours, p)
		default:
			isApart[p.pid] = true
		}
	}
	for p, about := range d {
		if isApart[p.pid] && !isApart[about.parent] {
			apart = append(apart, p)
		}
	}
	slices.SortFunc(apart, func(a, b identity) int { return a.pid - b.pid })
	return ours, apart
}

// timeToDetach is given to a process that the command started as its last act.
const timeToDetach = 100 * time.Millisecond

// end asks every descendant in our session to stop, and after a grace kills those that have not.
func (d descendants) end(spared func(pid int, name string)) {
	d.update()
	if len(d) > 0 {
		time.Sleep(timeToDetach)
	}
	d.endOurs()
	_, apart := d.bySession()
	for _, p := range apart {
		spared(p.pid, d[p].name)
	}
}

func (d descendants) endOurs() {
	asked := map[identity]bool{}
	start := time.Now()
	for time.Since(start) < 2*grace {
		d.update()
		reap(anyChild, 0)
		ours, _ := d.bySession()
		if len(ours) == 0 {
			break
		}
		for _, p := range ours {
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
