package main

import (
	"cmp"
	"context"
	"net"
	"os"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/cluster"
)

// token is taken out of the environment, so that no program that attune starts can print it.
var token = func() string {
	defer os.Unsetenv(cluster.TokenVariable)
	return os.Getenv(cluster.TokenVariable)
}()

const defaultName = "default"

func registerAccess(cmd *cobra.Command, access *cluster.Access) {
	access.Token = token
	flags := cmd.Flags()
	flags.StringVar(&access.Name, "name", defaultName, "the `NAME` that a run and its workers share, where a server has several")
	flags.StringVar(&access.Credentials, "creds", "", "use the NATS credentials in this `FILE`, in place of "+cluster.TokenVariable)
	flags.StringVar(&access.Certificate, "tls-cert", "", "show the certificate in this `FILE`")
	flags.StringVar(&access.Key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&access.Authority, "tls-ca", "", "trust the server if the certificate in this `FILE` vouches for it")
	flags.BoolVar(&access.NoTLS, "no-tls", false, "send the token and the files in the clear, even beyond loopback")
}

// spreadFlags are those that bring in workers.
type spreadFlags struct {
	listen, nats string
	access       cluster.Access
}

func (f *spreadFlags) registerSpread(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", "", "let workers join at `HOST:PORT`")
	cmd.Flags().StringVar(&f.nats, "nats", "", "meet workers on the NATS server at this `URL`")
	registerAccess(cmd, &f.access)
}

func (f *spreadFlags) spreads() bool { return f.listen != "" || f.nats != "" }

// A spread is a run's coordinator, and its own worker. It is nil for a run on one machine.
type spread struct {
	*cluster.Coordinator
	stop    context.CancelFunc
	working sync.WaitGroup
}

func (f *searchFlags) spread(ctx context.Context, own *problemFlags) (s *spread, err error) {
	s = &spread{}

	switch {
	case f.listen != "":
		s.Coordinator, err = cluster.Listen(ctx, f.listen, f.access, own.log())
	case f.nats != "":
		s.Coordinator, err = cluster.Dial(ctx, f.nats, f.access, own.log())
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	address := s.Address
	if host, port, err := net.SplitHostPort(address); err == nil && net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname() // It is only a hint.
		address = net.JoinHostPort(host, port)
	}
	if f.access.Name != defaultName {
		address += " --name " + f.access.Name
	}
	if f.access.NoTLS {
		address += " --no-tls"
	} else if trusted := cmp.Or(f.access.Authority, f.access.Certificate); trusted != "" {
		address += " --tls-ca " + trusted
	}
	say("Workers join with: attune worker nats://%s", address)
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if f.jobs > 0 {
		s.working.Go(func() {
			s.Work(ctx, cluster.Worker{Slots: f.jobs, Host: own.host, Log: own.log(), Say: func(string, ...any) {}})
		})
	}
	return s, nil
}

// offer hands a problem to the workers, if there are to be any.
func (s *spread) offer(ctx context.Context, problem *problemfile.Problem, o *opened) (core.Pool, error) {
	if s == nil {
		return nil, nil
	}
	if err := o.worker.AddNeededFiles(ctx, o.description); err != nil {
		return nil, err
	}
	files, size, err := s.Offer(ctx, problem.Use, o.host.Setup(), o.worker, o.description)
	if err == nil {
		say("Workers get %s, of %s.", english.Plural(files, "file", ""), humanize.Bytes(size))
	}
	return s, err
}

// status is the end of a line of progress.
func (s *spread) status() string {
	if s == nil {
		return ""
	} else if !s.Connected() {
		return " | waiting for the server"
	} else if all, busy := s.Evaluators(); all > 0 {
		return " | " + english.Plural(busy, "evaluator", "") + " busy"
	}
	return " | waiting for a worker"
}

func (s *spread) close() {
	if s != nil {
		s.stop()
		s.working.Wait()
		s.Close()
	}
}
