package app

import (
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/evaluators"
)

// A Console is where a command writes.
type Console struct {
	// Out is for results, and Err for what people want to know meanwhile.
	Out, Err io.Writer
	// Verbose adds to Err what evaluators and plugins do.
	Verbose bool
}

// say prints a line for people.
func (c Console) say(format string, args ...any) { fmt.Fprintf(c.Err, format+"\n", args...) }

func (c Console) logger() hclog.Logger {
	if c.Verbose {
		return hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: c.Err})
	}
	isChatter := func(level hclog.Level, message string, _ ...any) bool {
		return level == hclog.Info && !strings.HasPrefix(message, evaluators.ProgressPrefix)
	}
	return hclog.New(&hclog.LoggerOptions{Level: hclog.Info, Output: c.Err, DisableTime: true, Exclude: isChatter})
}
