package app

import (
	"cmp"
	"net"
	"os"

	"github.com/attune/attune/internal/cluster"
)

// DefaultRunName is the name that a run and its workers share unless they are given another.
const DefaultRunName = "default"

// WorkerAccess says how workers on other machines join a search. The zero value means that none do.
type WorkerAccess struct {
	// Listen is the address of a server to start, and Server the URL of one that is running.
	Listen, Server string
	cluster.Access
}

func (a WorkerAccess) isSet() bool { return a.Listen != "" || a.Server != "" }

// joinCommand returns the command that makes a machine a worker of the server at an address.
func (a WorkerAccess) joinCommand(address string) string {
	if name, port, err := net.SplitHostPort(address); err == nil && net.ParseIP(name).IsUnspecified() {
		name, _ = os.Hostname() // It is only a hint.
		address = net.JoinHostPort(name, port)
	}
	command := "attune worker nats://" + address
	if a.Name != DefaultRunName {
		command += " --name " + a.Name
	}
	if a.NoTLS {
		command += " --no-tls"
	} else if trusted := cmp.Or(a.Authority, a.Certificate); trusted != "" {
		command += " --tls-ca " + trusted
	}
	return command
}
