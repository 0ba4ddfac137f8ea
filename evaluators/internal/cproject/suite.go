package cproject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// A Suite is a project's own test, which builds what it tests.
type Suite struct {
	Dir     string
	Command []string
	Timeout time.Duration
	// Scratch is a folder that is removed after the run.
	Scratch string
	// Winners is the file that attune cc is to read, if the test compiles through it.
	Winners string
}

// Run has the test link the substitutes, in the places where the project's build has its own
// objects. A build that compiles anew must come to the same, through attune cc. If the test
// fails, the error is a [*core.Failure].
func (s Suite) Run(ctx context.Context, substitutes []Substitute) (err error) {
	links, err := placeLinks(substitutes, s.Scratch)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, links.Close()) }()
	output := &proc.Tail{Size: shownOutput}
	test := proc.Command{
		Args:        s.Command,
		Dir:         s.Dir,
		Env:         []string{winners.Variable + "=" + s.Winners, winners.CheckVariable + "=" + links.Folder},
		Stdout:      output,
		Stderr:      output,
		OutputDelay: outputDelay,
		Timeout:     s.Timeout,
	}
	result, err := test.Run(ctx)
	switch {
	case result.TimedOut:
		const message = "the project's test did not end in time"
		return &core.Failure{Cause: core.CauseTimeout, Message: message, Output: output.String()}
	case result.State == nil:
		return err
	case !result.State.Success():
		message := fmt.Sprintf("the project's test ended with %v", result.State)
		return &core.Failure{Cause: core.CauseOutput, Message: message, Output: output.String()}
	}
	return links.checkIntact(substitutes)
}

// CheckUsesObjects refuses a test that passes with invalid objects, and so does not link them.
func (s Suite) CheckUsesObjects(ctx context.Context, substitutes []Substitute) error {
	invalid := filepath.Join(s.Scratch, "invalid.o")
	if err := os.WriteFile(invalid, []byte("This is no object.\n"), 0o666); err != nil {
		return err
	}
	substitutes = slices.Clone(substitutes)
	for i := range substitutes {
		substitutes[i].Tested = invalid
	}
	err := s.Run(ctx, substitutes)
	if err == nil {
		return errors.New(
			"it passes whatever the objects hold, so it would pass any winner. Have it build before it tests")
	}
	_, failed := errors.AsType[*core.Failure](err)
	// A build through attune cc compiles each object anew, and has shown that it does.
	if failed || errors.Is(err, errRebuilt) {
		return nil
	}
	return err
}
