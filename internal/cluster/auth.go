package cluster

// This file checks that a server keeps strangers out.

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/nats-io/nats.go"
)

// errNoAuth is for a server on which a stranger could give workers commands to run.
var errNoAuth = errors.New("it lets in anyone, who could then run commands on the workers; " +
	"start it with --auth TOKEN, or with users in an account of their own")

var errAuthUnknown = errors.New("there is no telling whether it refuses strangers")

// checkAuth returns errNoAuth if a client without credentials is admitted. It asks once for
// each connection, since a server may come back with other settings.
func (c *connection) checkAuth() error {
	c.authMu.Lock()
	defer c.authMu.Unlock()
	number := c.nats.Stats().Reconnects + 1
	if c.authChecked == number || c.nats.Opts.InProcessServer != nil {
		return nil
	}
	if !c.nats.IsConnected() {
		return nats.ErrDisconnected
	}
	if !c.nats.AuthRequired() {
		return errNoAuth
	}
	if err := c.tryAnonymously(); err != nil {
		return err
	}
	c.authChecked = number
	return nil
}

// tryAnonymously connects without credentials. What the server advertises cannot be trusted:
// nats-server 2.9.10 says auth_required, yet admits anyone if $SYS is the only account defined.
func (c *connection) tryAnonymously() error {
	address, err := url.Parse(c.nats.ConnectedUrl())
	if err != nil || address.Host == "" {
		return nats.ErrDisconnected
	}
	address.User = nil
	options := []nats.Option{
		nats.Name("attune, to see that strangers are refused"),
		nats.NoReconnect(),
		nats.Timeout(connectTimeout),
		nats.SetCustomDialer(c.nats.Opts.CustomDialer),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if c.nats.Opts.Secure {
		options = append(options, nats.Secure())
	}
	if c.access.Authority != "" {
		options = append(options, nats.RootCAs(c.access.Authority))
	}
	anonymous, err := nats.Connect(address.String(), options...)
	// A server that wants a certificate may end the connection in many ways.
	if isUnauthorized(err) || err != nil && c.access.Certificate != "" {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errAuthUnknown, err)
	}
	anonymous.Close()
	return errNoAuth
}
