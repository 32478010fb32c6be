package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func tilde(path text.Raw) string { return text.Tilde(string(path)) }

// orEmpty gives "" for a JSON field that is null.
func orEmpty(value *text.Raw) string {
	if value == nil {
		return ""
	}
	return string(*value)
}

func sizeOrDash(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return text.Size(bytes)
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func orNone(list []string) []string {
	if len(list) == 0 {
		return []string{"none"}
	}
	return list
}

// doneOrWould picks the verb for what was done, or for a dry run.
func doneOrWould(dryRun bool, done, would string) string {
	if dryRun {
		return would
	}
	return done
}

func describeCheckout(branch string, commit git.OID) string {
	return cmp.Or(branch, "none (detached)") + " at " + commit.Short()
}

func describeRecord(r *document.Record) string {
	parts := []string{r.ID, string(r.State), orEmpty(r.Mode)}
	addLabel := func(name string, value *text.Raw) {
		if value != nil {
			parts = append(parts, name+" "+string(*value))
		}
	}
	addLabel("task", r.Task)
	addLabel("ticket", r.Ticket)
	addLabel("workspace", r.Workspace)
	addLabel("for", r.Target)
	parts = append(parts, string(r.StoredTaskState), orEmpty(r.Detail))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// sayEmpty tells a user with no worktrees what to do next.
func (a *app) sayEmpty(scope scope.Summary) {
	const addRoot = "    git config --global --add worktreeCare.root ~/code"
	switch {
	case scope.Repositories == 0:
		a.out.Say(ui.Plain, "This is not a git repository, and no repository is known yet. "+
			"Run this inside one, or name a folder to search:")
		a.out.Line(ui.Plain, addRoot)
	case scope.All:
		known := text.Count(scope.Repositories, "known repository")
		a.out.Say(ui.Plain, "No linked worktrees in %s. To search another folder:", known)
		a.out.Line(ui.Plain, addRoot)
	default:
		a.out.Say(ui.Plain, "This repository has no linked worktrees; `git worktree add PATH` makes one. "+
			"To see other repositories:")
		a.out.Line(ui.Plain, "    %s", text.Command("list", "--all"))
	}
}
