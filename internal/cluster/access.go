package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/attune/attune/core/usage"
)

// TokenVariable names the environment variable that holds the token.
const TokenVariable = "ATTUNE_TOKEN"

const (
	// reconnectWait is the pause between tries to reach a server, and connectTimeout the limit on one.
	reconnectWait, connectTimeout = 250 * time.Millisecond, 10 * time.Second
	// A connection counts as lost when two pings in a row have no answer.
	pingInterval = 10 * time.Second
)

// Access is how to reach a run. Its errors name the flags that set it.
type Access struct {
	// Name keeps runs on one server apart.
	Name string
	// Token is a secret. The others are files.
	Token, Credentials, Certificate, Key, Authority string
	// NoTLS allows clear text beyond loopback.
	NoTLS bool
}

func mistake(format string, args ...any) error {
	return &usage.Error{Message: fmt.Sprintf(format, args...)}
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (a Access) check() error {
	switch {
	case !validName.MatchString(a.Name):
		return mistake("--name must be up to 64 letters, digits, - and _")
	case (a.Certificate == "") != (a.Key == ""):
		return mistake("--tls-cert and --tls-key go together")
	}
	for _, path := range []string{a.Credentials, a.Certificate, a.Key, a.Authority} {
		if _, err := os.Stat(path); err != nil && path != "" {
			return mistake("%v", err)
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || address.IsLoopback()
}

// clientOptions also returns the servers' addresses without their secrets.
func (a Access) clientOptions(urls string) (options []nats.Option, shown string, err error) {
	var hosts []string
	named, local := true, true
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		// The parser's own error would quote a password.
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, "", mistake("the server's URL must be like nats://HOST:PORT")
		}
		hosts, named, local = append(hosts, u.Host), named && u.User != nil, local && isLoopback(u.Hostname())
	}
	switch {
	case a.Credentials != "":
		content, err := os.ReadFile(a.Credentials)
		if err == nil {
			_, err = nkeys.ParseDecoratedUserNKey(content)
		}
		if err != nil {
			return nil, "", mistake("--creds must name a file with a user's JWT and seed: %v", err)
		}
		options = append(options, nats.UserCredentials(a.Credentials))
	case named:
	case a.Token != "":
		options = append(options, nats.Token(a.Token))
	default:
		return nil, "", mistake("set %s to the run's secret, or give NATS credentials with --creds", TokenVariable)
	}
	if a.Authority != "" {
		options = append(options, nats.RootCAs(a.Authority))
	}
	if a.Certificate != "" {
		options = append(options, nats.ClientCert(a.Certificate, a.Key))
	}
	if !a.NoTLS && local {
		// A server on loopback can name others that are not.
		options = append(options, nats.IgnoreDiscoveredServers())
	} else if !a.NoTLS {
		options = append(options, nats.Secure())
	}
	return options, strings.Join(hosts, ","), a.check()
}

// connect adds the options that every connection has, before its own.
func (a Access) connect(urls string, options ...nats.Option) (*link, error) {
	denied, deny := context.WithCancelCause(context.Background())
	conn, err := nats.Connect(urls, append([]nats.Option{
		nats.Name("attune"), nats.MaxReconnects(-1), nats.ReconnectWait(reconnectWait),
		nats.Timeout(connectTimeout), nats.PingInterval(pingInterval),
		// What was to be sent to a server that is gone is stale once it is back.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if isDenial(err) {
				deny(err)
			}
		}),
	}, options...)...)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn)
	return &link{name: name(a.Name), conn: conn, js: js, access: a, denied: denied}, err
}

// explain gives the mend for a refusal.
func explain(shown string, err error) error {
	mend := limitAdvice(err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isUnauthorized(err):
		mend = "; it does not take this " + TokenVariable + ", or these credentials"
	case errors.Is(err, nats.ErrSecureConnWanted):
		mend = "; beyond loopback TLS is needed, unless both sides have --no-tls"
	case errors.Is(err, nats.ErrPermissionViolation):
		mend = "; this user must be allowed to publish and subscribe to attune.>, _INBOX.>, $JS.> and $O.>"
	case errors.Is(err, nats.ErrMaxSubscriptionsExceeded):
		mend = "; raise the account's max_subscriptions"
	case untrusted:
		mend = "; use a name that is in its certificate, and give --tls-ca if that is your own"
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, nats.ErrNoResponders):
		mend = "; start it with --jetstream"
	}
	return fmt.Errorf("the server at %s: %w%s", shown, err, mend)
}

// isRefusal tells an answer that waiting will not change from a server that is away.
func isRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrSecureConnWanted)
}
