// Command bench builds fleets of worktrees, and prints how the program compares with its rivals,
// measured in turns within one run. Start it with `test/run bench`.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	dir      = flag.String("dir", "", "keep the fleets in this folder, and use those that are there")
	only     = flag.String("only", "", "the measures to take, apart by commas; the default is all")
	archiver = flag.String("archiver", "git-worktree-care", "the program that writes the 5,000 archives, such as an old release")
	rounds   = flag.Int("rounds", 5, "turns for each contender; the median counts")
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
	useHome(home)
	// Ctrl-C then ends only the script that is running, and the panic that follows unmounts the disks.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	for name, value := range map[string]string{
		"XDG_DATA_HOME": "", "XDG_STATE_HOME": "", "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1",
		"PATH": os.Getenv("SANDBOX_BINARIES") + "/release:" + os.Getenv("PATH"), "BENCH": must(os.Executable()),
	} {
		check(os.Setenv(name, value))
	}
	fmt.Println(sh(home, "git --version").output)
	printRow("MEASURE", "OURS", "RIVAL", "RATIO", "TARGET")
	for _, m := range chosenMeasures() {
		m.take(home)
	}
}

// chosenMeasures refuses a wrong name before any measure has begun.
func chosenMeasures() []measure {
	if *only == "" {
		return measures
	}
	var chosen []measure
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.IndexFunc(measures, func(m measure) bool { return m.name == name })
		if i < 0 {
			log.Panicf("there is no measure %q; there are %s", name, measureNames())
		}
		chosen = append(chosen, measures[i])
	}
	return chosen
}

func measureNames() string {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	return strings.Join(names, ",")
}

const gitConfig = `[user]
name = Bench
email = bench@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`

// archivesDir is under the home folder.
const archivesDir = "/.local/share/git-worktree-care/archives"

// useHome makes a home folder, which scripts have until leave is called.
func useHome(home string) (leave func()) {
	check(os.MkdirAll(home, 0o755))
	check(os.WriteFile(home+"/.gitconfig", []byte(gitConfig), 0o644))
	former := os.Getenv("HOME")
	check(os.Setenv("HOME", home))
	return func() { check(os.Setenv("HOME", former)) }
}

// ask runs a command of the program, and decodes its JSON.
func ask[T any](dir, command string) T {
	cmd := exec.Command("git", "worktree-care", command, "--json")
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	var document T
	check(json.Unmarshal(must(cmd.Output()), &document))
	return document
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
	cpu    time.Duration // in the programs and in the kernel
}

func sh(dir, script string) run {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		log.Panicf("%s: %v\n%s", script, err, out)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return run{time.Since(start), usage.Maxrss, strings.TrimSpace(string(out)), cpu}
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
