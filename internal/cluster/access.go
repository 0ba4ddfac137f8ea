package cluster

import (
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/attune/attune/core/usage"
)

// TokenVariable names the environment variable that holds the token.
const TokenVariable = "ATTUNE_TOKEN"

// Access is how to reach a run. Its errors name the flags that set it.
type Access struct {
	// Name keeps runs on one server apart.
	Name string
	// Token is a secret. The others are files.
	Token, Credentials, Certificate, Key, Authority string
	// NoTLS allows clear text beyond loopback.
	NoTLS bool
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (a Access) check() error {
	switch {
	case !validName.MatchString(a.Name):
		return usage.Errorf("--name must be up to 64 letters, digits, - and _")
	case (a.Certificate == "") != (a.Key == ""):
		return usage.Errorf("--tls-cert and --tls-key go together")
	}
	for _, path := range []string{a.Credentials, a.Certificate, a.Key, a.Authority} {
		if _, err := os.Stat(path); err != nil && path != "" {
			return usage.Errorf("%v", err)
		}
	}
	return nil
}

// clientOptions also returns the servers' addresses without their secrets.
func (a Access) clientOptions(urls string) (options []nats.Option, address string, err error) {
	servers, err := parseURLs(urls)
	if err != nil {
		return nil, "", err
	}
	var hosts []string
	allHaveUsers := true
	allLoopback := true
	for _, u := range servers {
		hosts = append(hosts, u.Host)
		allHaveUsers = allHaveUsers && u.User != nil
		allLoopback = allLoopback && isLoopback(u.Hostname())
	}
	login, err := a.loginOptions(allHaveUsers)
	if err != nil {
		return nil, "", err
	}
	return append(login, a.tlsOptions(allLoopback)...), strings.Join(hosts, ","), a.check()
}

// parseURLs reads a list with commas.
func parseURLs(urls string) ([]*url.URL, error) {
	var servers []*url.URL
	for text := range strings.SplitSeq(urls, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || !isServerURL(u) {
			// The parser's own error would quote a password.
			return nil, usage.Errorf("the server's URL must be like nats://HOST:PORT")
		}
		servers = append(servers, u)
	}
	return servers, nil
}

func isServerURL(u *url.URL) bool {
	knownScheme := slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme)
	// With a slash in a password, a part of the secret would be taken for the host, and shown.
	strayUser := strings.Contains(u.Path+u.RawQuery+u.Fragment, "@")
	return u.Hostname() != "" && knownScheme && !strayUser
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || address.IsLoopback()
}

func (a Access) loginOptions(urlsHaveUsers bool) ([]nats.Option, error) {
	switch {
	case a.Credentials != "":
		content, err := os.ReadFile(a.Credentials)
		if err == nil {
			_, err = nkeys.ParseDecoratedUserNKey(content)
		}
		if err != nil {
			return nil, usage.Errorf("--creds must name a file with a user's JWT and seed: %v", err)
		}
		return []nats.Option{nats.UserCredentials(a.Credentials)}, nil
	case urlsHaveUsers:
		return nil, nil
	case a.Token != "":
		return []nats.Option{nats.Token(a.Token)}, nil
	}
	return nil, usage.Errorf("set %s to the run's secret, or give NATS credentials with --creds", TokenVariable)
}

func (a Access) tlsOptions(loopback bool) []nats.Option {
	var options []nats.Option
	if a.Authority != "" {
		options = append(options, nats.RootCAs(a.Authority))
	}
	if a.Certificate != "" {
		options = append(options, nats.ClientCert(a.Certificate, a.Key))
	}
	switch {
	case a.NoTLS:
		return options
	case loopback:
		// A server on loopback can name others that are not.
		return append(options, nats.IgnoreDiscoveredServers())
	}
	return append(options, nats.Secure())
}
