package folder

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// activeWorkers counts the goroutines that are walking or deleting. It is shared by all trees,
// since they compete for the same cores.
var activeWorkers atomic.Int32

// A workGroup runs work on another core while one is idle, and otherwise in the calling goroutine,
// so that one huge tree is spread out and many small ones are not. It never waits for a free core,
// so groups can nest as deeply as folders do.
type workGroup struct {
	extraWorkers int32 // beyond one for each core, for work that mostly waits for the disk
	running      sync.WaitGroup
	firstErr     atomic.Pointer[error]
}

func (g *workGroup) run(work func() error) {
	runAndKeepError := func() {
		if err := work(); err != nil {
			g.firstErr.CompareAndSwap(nil, &err)
		}
	}
	limit := int32(runtime.GOMAXPROCS(0)) + g.extraWorkers
	workers := activeWorkers.Add(1)
	if workers > limit {
		activeWorkers.Add(-1)
		runAndKeepError()
		return
	}
	g.running.Go(func() {
		defer activeWorkers.Add(-1)
		runAndKeepError()
	})
}

// wait returns the first error once all the work is done. Meanwhile the caller does not count as active.
func (g *workGroup) wait() error {
	activeWorkers.Add(-1)
	g.running.Wait()
	activeWorkers.Add(1)
	if err := g.firstErr.Load(); err != nil {
		return *err
	}
	return nil
}
