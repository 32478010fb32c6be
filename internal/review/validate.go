package review

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// A worktree with no record keeps its evidence in its admin folder.
const evidenceFile = "worktree-care-evidence.toml"

var evidenceFormat = state.Format[task.Evidence]{Name: "validation", Version: 1}

func (p *Plan) readEvidence() *task.Evidence {
	if p.Record != nil {
		return p.Record.Evidence
	}
	evidence, err := evidenceFormat.Read(filepath.Join(p.Admin, evidenceFile))
	if err != nil {
		return nil
	}
	return &evidence
}

// evidenceHolds reports whether the last validation passed, and was of just what would land now.
func (p *Plan) evidenceHolds() bool {
	e := p.Evidence
	return e != nil && e.Passed && e.Candidate == p.Candidate && e.Fingerprint == p.Fingerprint && !p.Dirty()
}

// validateCommand spells the command that runs the last checks again, so that a weaker check does
// not take their place unnoticed.
func (p *Plan) validateCommand() string {
	if p.Evidence == nil {
		return p.command("validate")
	}
	if len(p.Evidence.Commands) == 1 && strings.HasPrefix(p.Evidence.Checks()[0], "git diff --check ") {
		return p.command("validate")
	}
	commands, _ := json.Marshal(p.Evidence.Commands) // of strings
	return p.command("validate", "--commands-json", string(commands))
}

func (p *Plan) storeEvidence(ctx context.Context, evidence task.Evidence) error {
	p.Evidence = &evidence
	if p.Record != nil {
		return p.updateRecord(ctx, func(r *task.Record) { r.Evidence = &evidence })
	}
	return evidenceFormat.Write(filepath.Join(p.Admin, evidenceFile), evidence)
}

// Validate runs the commands in order with run, or with none `git diff --check`, and stores the
// outcome. It returns the plan as it stands afterwards, with an error if the validation failed.
func (s Subject) Validate(
	ctx context.Context, commands [][]string, run func(args []string) (int, error),
) (*Plan, error) {
	p, err := s.Compare(ctx)
	switch {
	case err != nil:
		return nil, err
	case p.Record.Inconsistent():
		return nil, p.Record.Unusable()
	case p.Dirty(): // the commands would test something other than what lands
		return nil, p.dirtyError()
	}
	evidence := task.Evidence{Time: time.Now().UTC(), Candidate: p.Candidate, Fingerprint: p.Fingerprint}
	for _, args := range commands {
		evidence.Commands = append(evidence.Commands, text.Raws(args))
	}
	if len(commands) == 0 {
		evidence.Commands = [][]text.Raw{{"git", "diff", "--check", text.Raw(p.Base.Short()), text.Raw(p.Candidate.Short())}}
	}
	if p.Evidence != nil && p.Evidence.Candidate == p.Candidate {
		evidence.Failures = p.Evidence.Failed()
	}
	// First as a failure, so that a run which is killed does not leave an older pass standing.
	if err := p.storeEvidence(ctx, evidence); err != nil {
		return nil, err
	}
	var failure error
	if len(commands) == 0 {
		failure = p.checkDiff(ctx, &evidence)
	} else {
		failure = p.runChecks(ctx, &evidence, run)
	}
	if failure != nil {
		p.Validated = false
		return p, errors.Join(failure, p.storeEvidence(ctx, evidence))
	}
	after, err := s.Compare(ctx)
	if err != nil {
		return nil, err
	}
	if after.Candidate != p.Candidate || after.Changed > 0 {
		return after, fault.Failed("validation-void", "the candidate changed while it was being validated").
			Naming(after.LocalPaths).Next("commit that, then validate again")
	}
	evidence.Passed = true
	after.Validated = !after.Dirty() && after.Fingerprint == p.Fingerprint
	err = after.storeEvidence(ctx, evidence)
	return after, err
}

// runChecks stops at the first command that fails, and notes in the evidence how each one ended.
func (p *Plan) runChecks(ctx context.Context, evidence *task.Evidence, run func([]string) (int, error)) error {
	for _, command := range evidence.Commands {
		err := runCheck(text.Strings(command), run)
		evidence.Note(command, err == nil)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

const mendAndValidate = "mend it, commit, and validate again"

func runCheck(args []string, run func([]string) (int, error)) error {
	code, err := run(args)
	if err != nil {
		return fault.Failed("validation-failed", "%w", err).Next("check the command; it runs with no shell")
	}
	if code != 0 {
		return fault.Failed("validation-failed", "%q exited with %d", args, code).Next(mendAndValidate)
	}
	return nil
}

// checkDiff is the validation for which no command is given.
func (p *Plan) checkDiff(ctx context.Context, evidence *task.Evidence) error {
	problems, err := p.Git.CheckDiff(ctx, p.Base, p.Candidate)
	if err == nil && len(problems) > 0 {
		err = fault.Failed("validation-failed", "git diff --check found stray white space or conflict markers").
			Naming(problems).Next(mendAndValidate)
	}
	evidence.Note(evidence.Commands[0], err == nil)
	return err
}

// FailedChecks spells the commands that have failed on this candidate, and have not passed since.
func (p *Plan) FailedChecks() []string {
	if p.Evidence == nil || p.Evidence.Candidate != p.Candidate {
		return nil
	}
	return p.Evidence.FailedChecks()
}
