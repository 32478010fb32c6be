// Command bench builds fleets of worktrees, and prints how the program compares with its rivals,
// measured in turns within one run. Start it with `test/run bench`.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	dir    = flag.String("dir", "", "keep the fleets in this folder, and use those that are there")
	only   = flag.String("only", "list,scale,huge,hook,remove,trim,restore,version", "the measures to take")
	rounds = flag.Int("rounds", 5, "turns for each contender; the median counts")
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "floor" {
		floor(os.Args[2])
		return
	}
	// A process inherits the peak of the one that started it, so a small one must come between.
	if len(os.Args) == 3 && os.Args[1] == "peak" {
		fmt.Println(sh(".", os.Args[2]).peak)
		return
	}
	flag.Parse()
	if *dir == "" {
		*dir = must(os.MkdirTemp("", "bench-"))
		defer os.RemoveAll(*dir)
	}
	home := must(filepath.Abs(*dir)) + "/home"
	check(os.MkdirAll(home, 0o755))
	check(os.WriteFile(home+"/.gitconfig", []byte("[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"), 0o644))
	for name, value := range map[string]string{
		"HOME": home, "XDG_DATA_HOME": "", "XDG_STATE_HOME": "", "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1",
		"PATH": os.Getenv("SANDBOX_BINARIES") + "/release:" + os.Getenv("PATH"), "BENCH": must(os.Executable()),
	} {
		check(os.Setenv(name, value))
	}
	fmt.Printf("%s\n%-52s %9s %9s %7s  %s\n", sh(home, "git --version").output, "MEASURE", "OURS", "RIVAL", "RATIO", "TARGET")
	for name := range strings.SplitSeq(*only, ",") {
		if measures[name] == nil {
			log.Panicf("there is no measure %q", name)
		}
		measures[name](home)
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type run struct {
	took   time.Duration
	peak   int64 // the largest process's memory, in KiB on Linux
	output string
}

func sh(dir, script string) run {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		log.Panicf("%s: %v\n%s", script, err, out)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return run{time.Since(start), usage.Maxrss, strings.TrimSpace(string(out))}
}

// contender is a script to time, after one that is not timed.
type contender struct{ dir, before, script string }

// race gives the contenders turns, so that all meet the same machine, and returns the median run of each.
func race(rounds int, contenders ...contender) []run {
	runs := make([][]run, len(contenders))
	for range rounds {
		for i, c := range contenders {
			sh(c.dir, c.before)
			runs[i] = append(runs[i], sh(c.dir, c.script))
		}
	}
	medians := make([]run, len(contenders))
	for i, all := range runs {
		slices.SortFunc(all, func(a, b run) int { return int(a.took - b.took) })
		medians[i] = all[len(all)/2]
	}
	return medians
}

// report prints ours against a rival. A limit of 0 is no target.
func report(measure string, ours, rival run, limit float64) {
	ratio := float64(ours.took) / float64(rival.took)
	fmt.Printf("%-52s %9s %9s %7.2f  %s\n", measure, ours.took.Round(time.Millisecond), rival.took.Round(time.Millisecond), ratio, verdict(ratio, limit))
}

func reportSize(measure string, kib int64, limit float64) {
	fmt.Printf("%-52s %5d KiB %17s  %s\n", measure, kib, "", verdict(float64(kib), limit))
}

func verdict(value, limit float64) string {
	switch {
	case limit == 0:
		return "-"
	case value <= limit:
		return fmt.Sprintf("at most %.6g: met", limit)
	}
	return fmt.Sprintf("at most %.6g: MISSED", limit)
}
