package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// explain names the server that an error came from, and adds the fix if one is known.
func explain(address string, err error) error {
	return fmt.Errorf("the server at %s: %w%s", address, err, advice(err))
}

func advice(err error) string {
	switch {
	case isUnauthorized(err):
		return "; it does not take this " + TokenVariable + ", or these credentials"
	case errors.Is(err, nats.ErrSecureConnWanted):
		return "; beyond loopback TLS is needed, unless both sides have --no-tls"
	case errors.Is(err, nats.ErrPermissionViolation):
		return "; this user must be allowed to publish and subscribe to attune.>, _INBOX.>, $JS.> and $O.>"
	case errors.Is(err, nats.ErrMaxSubscriptionsExceeded):
		return "; raise the account's max_subscriptions"
	case isUntrusted(err):
		return "; use a name that is in its certificate, and give --tls-ca if that is your own"
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, nats.ErrNoResponders):
		return "; start it with --jetstream"
	}
	return limitAdvice(err)
}

// isRefusal tells an answer that waiting will not change from a server that is away.
func isRefusal(err error) bool {
	return isUntrusted(err) || errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrSecureConnWanted)
}

func isUntrusted(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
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
