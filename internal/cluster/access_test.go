package cluster

import (
	"testing"

	"github.com/nats-io/nats.go"
)

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for urls, secure := range map[string]bool{
		"127.0.0.1:1": false, "nats://[::1]:1,LOCALHOST": false,
		"far.invalid": true, "127.0.0.1:1,192.0.2.1:1": true, "127.0.0.1.invalid": true,
	} {
		for _, waived := range []bool{false, true} {
			options, _, err := Access{Name: "n", Token: "t", NoTLS: waived}.clientOptions(urls)
			applied := nats.GetDefaultOptions()
			for _, option := range options {
				err = option(&applied)
			}
			if err != nil || applied.Secure != (secure && !waived) {
				t.Errorf("%s, waived: %v: got %v and %v", urls, waived, applied.Secure, err)
			}
		}
	}
}
