package policy_test

import (
	"fmt"
	"testing"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/policy"
)

const (
	hour = time.Hour
	year = 365 * 24 * hour
)

var (
	decidedAt = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	everyMode = []policy.Mode{policy.Pass, policy.TrimOnly, policy.ByHand, policy.Forced}
)

func defaultRules(p config.Pressure, mode policy.Mode) policy.Rules {
	return policy.Rules{Settings: config.Defaults(), Pressure: p, Mode: mode, Now: decidedAt}
}

// idleFacts is a worktree with build output.
func idleFacts(work policy.Work, idle time.Duration, reasons ...policy.Reason) policy.Facts {
	f := policy.Facts{Work: work, WorkDetail: "its work", LastActivity: decidedAt.Add(-idle), HasBuildOutput: true, Findings: policy.Findings{}}
	for _, reason := range reasons {
		f.Findings[reason] = policy.Finding{Detail: "about " + string(reason)}
	}
	return f
}

func expect(t *testing.T, r policy.Rules, f policy.Facts, want string) policy.Verdict {
	t.Helper()
	v := r.Decide(f)
	if got := fmt.Sprint(v.Action, " ", v.Reason); got != want {
		t.Errorf("%s pressure, mode %d, %s work idle for %s, %v: got %s, want %s", r.Pressure, r.Mode, f.Work, r.Now.Sub(f.LastActivity), f.Findings, got, want)
	}
	return v
}

// guardRows is in the order of the policy, with the action in each of everyMode.
var guardRows = []struct {
	reason  policy.Reason
	actions [4]string
}{
	{"missing", [4]string{"keep", "keep", "keep", "forget"}},
	{"broken", [4]string{"keep", "keep", "keep", "keep"}},
	{"unreadable", [4]string{"keep", "keep", "keep", "keep"}},
	{"locked", [4]string{"keep", "keep", "keep", "keep"}},
	{"kept", [4]string{"keep", "keep", "keep", "keep"}},
	{"base", [4]string{"keep", "keep", "keep", "keep"}},
	{"operation", [4]string{"keep", "keep", "keep", "keep"}},
	{"session", [4]string{"keep", "keep", "keep", "keep"}},
	{"process", [4]string{"keep", "keep", "keep", "keep"}},
	{"nested", [4]string{"trim", "trim", "keep", "keep"}},
	{"submodule", [4]string{"trim", "trim", "keep", "keep"}},
	{"mount", [4]string{"trim", "trim", "keep", "keep"}},
	{"unborn", [4]string{"trim", "trim", "keep", "keep"}},
	{"too-large", [4]string{"trim", "trim", "keep", "remove"}},
	{"undeletable", [4]string{"trim", "trim", "keep", "keep"}},
}

func TestEachGuardHoldsAtEveryPressure(t *testing.T) {
	for _, row := range guardRows {
		for _, pressure := range config.Pressures {
			for i, mode := range everyMode {
				rules, facts := defaultRules(pressure, mode), idleFacts(policy.Finished, year, row.reason)
				if row.actions[i] == "forget" {
					expect(t, rules, facts, "remove missing")
					continue
				}
				if row.actions[i] == "remove" {
					expect(t, rules, facts, "remove finished")
					continue
				}
				if v := expect(t, rules, facts, row.actions[i]+" "+string(row.reason)); v.Detail != "about "+string(row.reason) || !v.Due.IsZero() {
					t.Errorf("%s is explained as %+v", row.reason, v)
				}
				facts.HasBuildOutput = false
				expect(t, rules, facts, "keep "+string(row.reason))
			}
		}
	}
}

func TestFirstRowThatFitsDecides(t *testing.T) {
	rules := defaultRules(config.Normal, policy.Pass)
	for i, first := range guardRows {
		want := first.actions[0] + " " + string(first.reason)
		for _, later := range guardRows[i+1:] {
			expect(t, rules, idleFacts(policy.Finished, year, first.reason, later.reason), want)
		}
		if first.actions[0] == "trim" {
			expect(t, rules, idleFacts(policy.Finished, 48*hour, first.reason), "keep "+string(first.reason))
			want = "keep recent"
		}
		expect(t, rules, idleFacts(policy.Finished, 0, first.reason), want)
	}
	expect(t, defaultRules(config.Normal, policy.Forced), idleFacts(policy.Local, 0, policy.TooLarge, policy.Undeletable), "keep undeletable")
}

func TestEachWaitEndsAtItsHour(t *testing.T) {
	for _, c := range []struct {
		pressure      config.Pressure
		work          policy.Work
		hours         time.Duration
		before, after string
	}{
		{config.Normal, policy.Finished, 24, "keep recent", "remove finished"},
		{config.Normal, policy.Pushed, 24, "keep recent", "keep waiting"},
		{config.Normal, policy.Pushed, 72, "keep waiting", "remove pushed"},
		{config.Normal, policy.Empty, 72, "keep waiting", "remove empty"},
		{config.Normal, policy.Local, 72, "keep waiting", "trim waiting"},
		{config.Normal, policy.Local, 168, "trim waiting", "remove local"},
		{config.High, policy.Finished, 12, "keep recent", "remove finished"},
		{config.High, policy.Pushed, 24, "trim waiting", "remove pushed"},
		{config.High, policy.Empty, 24, "trim waiting", "remove empty"},
		{config.High, policy.Local, 12, "keep recent", "trim waiting"},
		{config.High, policy.Local, 72, "trim waiting", "remove local"},
		{config.Critical, policy.Finished, 6, "keep recent", "remove finished"},
		{config.Critical, policy.Pushed, 6, "keep recent", "remove pushed"},
		{config.Critical, policy.Empty, 6, "keep recent", "remove empty"},
		{config.Critical, policy.Local, 6, "keep recent", "trim waiting"},
		{config.Critical, policy.Local, 24, "trim waiting", "remove local"},
	} {
		rules := defaultRules(c.pressure, policy.Pass)
		before := expect(t, rules, idleFacts(c.work, c.hours*hour-time.Second), c.before)
		after := expect(t, rules, idleFacts(c.work, c.hours*hour), c.after)
		if before.Reason != after.Reason && !before.Due.Equal(decidedAt.Add(time.Second)) {
			t.Errorf("%v: due at %s", c, before.Due)
		}
	}
}

func TestWorkInEachMode(t *testing.T) {
	for _, c := range []struct {
		work policy.Work
		idle time.Duration
		want [4]string
	}{
		{policy.Finished, 0, [4]string{"keep recent", "keep recent", "remove finished", "remove finished"}},
		{policy.Finished, 48 * hour, [4]string{"remove finished", "keep finished", "remove finished", "remove finished"}},
		{policy.Finished, year, [4]string{"remove finished", "trim finished", "remove finished", "remove finished"}},
		{policy.Pushed, 48 * hour, [4]string{"keep waiting", "keep waiting", "remove pushed", "remove pushed"}},
		{policy.Empty, year, [4]string{"remove empty", "trim empty", "remove empty", "remove empty"}},
		{policy.Local, 0, [4]string{"keep recent", "keep recent", "keep local", "remove local"}},
		{policy.Local, 96 * hour, [4]string{"trim waiting", "trim waiting", "keep local", "remove local"}},
		{policy.Local, year, [4]string{"remove local", "trim local", "keep local", "remove local"}},
		{"", year, [4]string{"keep unreadable", "keep unreadable", "keep unreadable", "keep unreadable"}},
	} {
		for i, mode := range everyMode {
			expect(t, defaultRules(config.Normal, mode), idleFacts(c.work, c.idle), c.want[i])
		}
	}
}

func TestNeverZeroAndAClockSetBack(t *testing.T) {
	rules := defaultRules(config.Normal, policy.Pass)
	expect(t, rules, idleFacts(policy.Finished, -year), "keep recent")

	rules.Settings.KeepRecent = config.Waits{}
	expect(t, rules, idleFacts(policy.Finished, -year), "remove finished")

	rules.Settings.KeepLocal[0], rules.Settings.KeepBuildOutput[0] = config.Never, config.Never
	ancient := idleFacts(policy.Local, 0)
	ancient.LastActivity = time.Time{} // so long ago that the difference overflows
	if v := expect(t, rules, ancient, "keep waiting"); !v.Due.IsZero() || v.Detail != "its work; kept for good" {
		t.Errorf("never is explained as %+v", v)
	}
}
