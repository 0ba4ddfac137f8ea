//go:build !noserver

package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attune/attune/core/usage"
)

// Listen starts a server within this process.
func Listen(ctx context.Context, address string, access Access, log hclog.Logger) (*Coordinator, error) {
	e, err := startServer(address, access)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{
		Address:    e.Addr().String(),
		access:     access,
		options:    []nats.Option{nats.InProcessServer(e), nats.Token(access.Token)},
		stopServer: e.close,
		log:        log,
	}
	if err := c.open(ctx, jetstream.MemoryStorage); err != nil {
		e.close()
		return nil, err
	}
	return c, nil
}

// An embeddedServer keeps all in memory: a run that is started again sends it anew.
type embeddedServer struct {
	*server.Server
	// fault is why it did not start.
	fault chan string
}

func (*embeddedServer) Noticef(string, ...any) {}
func (*embeddedServer) Warnf(string, ...any)   {}
func (*embeddedServer) Errorf(string, ...any)  {}
func (*embeddedServer) Debugf(string, ...any)  {}
func (*embeddedServer) Tracef(string, ...any)  {}
func (e *embeddedServer) Fatalf(format string, args ...any) {
	select {
	case e.fault <- fmt.Sprintf(format, args...):
	default:
	}
}

func (a Access) serverOptions(address string) (*server.Options, error) {
	host, portText, err := net.SplitHostPort(strings.TrimPrefix(address, "nats://"))
	port, portErr := strconv.ParseUint(portText, 10, 16)
	switch {
	case err != nil || portErr != nil:
		return nil, usage.Errorf("--listen must be HOST:PORT, such as 127.0.0.1:4222")
	case a.Credentials != "" || a.Authority != "":
		return nil, usage.Errorf("--creds and --tls-ca are for a server of your own, with --nats; "+
			"that of --listen asks only for %s", TokenVariable)
	case a.Token == "":
		return nil, usage.Errorf("--listen needs a secret in %s, which the workers share. "+
			"To make one: export %[1]s=$(openssl rand -hex 16)", TokenVariable)
	case !isLoopback(host) && a.Certificate == "" && !a.NoTLS:
		return nil, usage.Errorf("--listen %s can be reached from other machines, and so needs TLS: "+
			"give --tls-cert and --tls-key, or --no-tls on a network that you trust", address)
	}
	options := &server.Options{
		Host:          host,
		Port:          int(port),
		Authorization: a.Token,
		NoSigs:        true,
		MaxPayload:    8 << 20,
		// A machine that is busy with trials may be slow to greet.
		AuthTimeout:            10,
		TLSTimeout:             10,
		JetStream:              true,
		JetStreamMaxMemory:     4 * maxBundleSize,
		DisableJetStreamBanner: true,
	}
	if port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if a.Certificate != "" {
		pair, err := tls.LoadX509KeyPair(a.Certificate, a.Key)
		if err != nil {
			return nil, usage.Errorf("--tls-cert and --tls-key must be a certificate and its key, as PEM: %v", err)
		}
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}
	}
	return options, a.check()
}

func startServer(address string, access Access) (e *embeddedServer, err error) {
	options, err := access.serverOptions(address)
	if err != nil {
		return nil, err
	}
	e = &embeddedServer{fault: make(chan string, 1)}
	options.StoreDir, err = os.MkdirTemp("", "attune-nats-")
	if err != nil {
		return nil, err
	}
	// JetStream wants a folder to start, and stores nothing in it.
	defer func() { err = errors.Join(err, os.RemoveAll(options.StoreDir)) }()
	e.Server, err = server.NewServer(options)
	if err != nil {
		return nil, err
	}
	e.SetLogger(e, false, false)
	e.Start()
	select {
	case fault := <-e.fault:
		e.close()
		return nil, fmt.Errorf("--listen %s: %s", address, fault)
	default:
		return e, nil
	}
}

func (e *embeddedServer) close() {
	e.Shutdown()
	e.WaitForShutdown()
}
