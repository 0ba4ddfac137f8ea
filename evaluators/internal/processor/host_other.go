//go:build !linux || !amd64

package processor

import "errors"

func newHost(_, _, _ Span) (Processor, error) {
	return nil, errors.New("this machine cannot run code for x86-64")
}
