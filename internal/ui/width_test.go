package ui

import "testing"

func TestTextIsCutAfterAWord(t *testing.T) {
	for whole, want := range map[string]string{
		"in use":           "in use",
		"in use by node":   "in use …",
		"idle for ages":    "idle for …",
		"one-long-name-of": "one-long-…",
		"長い長い長い":           "長い長い…",
	} {
		if got := truncate(whole, 10); got != want {
			t.Errorf("%q is cut to %q, and not to %q", whole, got, want)
		}
	}
}
