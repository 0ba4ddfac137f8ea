package app

import (
	"fmt"
	"io"

	"github.com/hashicorp/go-hclog"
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
	return hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, Output: c.Err, DisableTime: true})
}
