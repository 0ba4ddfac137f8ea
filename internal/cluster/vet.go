package cluster

// This file checks that a server keeps strangers out, and lets this user work.

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
)

// errOpen is for a server on which a stranger could give workers commands to run.
var errOpen = errors.New("it lets in anyone, who could then run commands on the workers; " +
	"start it with --auth TOKEN, or with users in an account of their own")

var errUnvetted = errors.New("there is no telling whether it refuses strangers")

// vet returns errOpen if a client without credentials is admitted. It asks once for
// each connection, since a server may come back with other settings.
func (l *link) vet() error {
	l.vetting.Lock()
	defer l.vetting.Unlock()
	connection := l.conn.Stats().Reconnects + 1
	if l.vetted == connection || l.conn.Opts.InProcessServer != nil {
		return nil
	}
	if !l.conn.IsConnected() {
		return nats.ErrDisconnected
	}
	if !l.conn.AuthRequired() {
		return errOpen
	}
	if err := l.tryAsStranger(); err != nil {
		return err
	}
	l.vetted = connection
	return nil
}

// tryAsStranger connects without credentials. What the server advertises cannot be trusted:
// nats-server 2.9.10 says auth_required, yet admits anyone if $SYS is the only account defined.
func (l *link) tryAsStranger() error {
	address, err := url.Parse(l.conn.ConnectedUrl())
	if err != nil || address.Host == "" {
		return nats.ErrDisconnected
	}
	address.User = nil
	options := []nats.Option{
		nats.Name("attune, to see that strangers are refused"), nats.NoReconnect(), nats.Timeout(connectTimeout),
		nats.SetCustomDialer(l.conn.Opts.CustomDialer),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if l.conn.Opts.Secure {
		options = append(options, nats.Secure())
	}
	if l.access.Authority != "" {
		options = append(options, nats.RootCAs(l.access.Authority))
	}
	stranger, err := nats.Connect(address.String(), options...)
	// A server that wants a certificate may end the connection in many ways.
	if isUnauthorized(err) || err != nil && l.access.Certificate != "" {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnvetted, err)
	}
	stranger.Close()
	return errOpen
}

func isUnauthorized(err error) bool {
	if err == nil {
		return false
	}
	text := strings.ToLower(err.Error())
	return errors.Is(err, nats.ErrAuthorization) || strings.Contains(text, nats.AUTHORIZATION_ERR)
}

// isDenial knows the errors after which a request would only wait in vain. To be denied
// a removal does no such harm.
func isDenial(err error) bool {
	if errors.Is(err, nats.ErrPermissionViolation) {
		return !strings.Contains(err.Error(), ".DELETE.") && !strings.Contains(err.Error(), ".PURGE.")
	}
	return errors.Is(err, nats.ErrMaxSubscriptionsExceeded)
}
