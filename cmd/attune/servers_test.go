package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/attune/attune/internal/need"
)

// configuredServer starts a server with JetStream, and returns its address and the URL of the user "me".
func configuredServer(t *testing.T, jetstream, rest string) (address, url string) {
	config := fmt.Sprintf("jetstream { store_dir: %q\n%s }\n%s\n", t.TempDir(), jetstream, rest)
	dir := need.Files(t, map[string]string{"nats.conf": config})
	address = freeAddress(t)
	startServer(t, address, "--config", filepath.Join(dir, "nats.conf"))
	return address, "nats://me:pw@" + address
}

func account(settings string) string {
	return "accounts { A { users: [{user: me, password: pw}]\n" + settings + " } }"
}

// problemWithInput has a command that needs a file of so many bytes, which do not repeat.
func problemWithInput(t *testing.T, size int) string {
	dir := commandProblem(t, fmt.Sprintf("[ $(wc -c < data) = %d ] && echo $1", size), "inputs = ['data']", lowest)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It never fails.
	putFile(t, filepath.Join(dir, "data"), string(data))
	return dir
}

func TestServersThatOnlySeemClosed(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "echo $1", "", lowest)
	const system = "authorization { users: [{user: me, password: pw}] }\n" +
		"accounts { $SYS { users: [{user: admin, password: pw}] } }"
	for _, config := range []string{system, account("jetstream: enabled") + "\nno_auth_user: me"} {
		address, url := configuredServer(t, "", config)
		if !admitsStrangers(t, address) {
			continue // Later servers have the first fault no more.
		}
		member(t, dir, "run p.toml --nats "+url).exits(1).mustSay("lets in anyone")
		member(t, dir, "worker "+url).exits(1).mustSay("lets in anyone")
	}
	// The advice must work.
	_, url := configuredServer(t, "", account("jetstream: enabled"))
	member(t, dir, "run p.toml --nats "+url).exits(0)
}

func admitsStrangers(t *testing.T, address string) bool {
	conn, err := nats.Connect(address)
	if err != nil {
		t.Log(err)
		return false
	}
	conn.Close()
	return true
}

func TestLimitsOfAnAccount(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, jetstream, config, complaint string }{
		{name: "sizes", config: account("jetstream { max_bytes_required: true, max_file: 20MB }")},
		{name: "acknowledgements", config: account("jetstream { max_ack_pending: 2 }")},
		{name: "the server's", jetstream: "limits { max_ack_pending: 5 }", config: account("jetstream: enabled")},
		{name: "payload", config: account("jetstream: enabled") + "\nmax_payload: 64KB"},
		{name: "the account's payload", config: account("jetstream: enabled, limits { max_payload: 16KB }")},
		{name: "storage", config: account("jetstream { max_file: 1MB }"), complaint: "max_file"},
		{name: "streams", config: account("jetstream { max_streams: 1 }"), complaint: "max_streams"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, url := configuredServer(t, c.jetstream, c.config)
			run := member(t, problemWithInput(t, 3<<20), "run p.toml --json -j 3 --nats "+url)
			if c.complaint != "" {
				run.exits(1).mustSay(c.complaint)
			} else if d := run.result(); d.Counts.Failed > 0 {
				t.Errorf("got %+v", d)
			}
		})
	}
}

func TestASubjectThatIsDenied(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "echo $1", "", lowest)
	for denied, subject := range map[string]string{"subscribe": "_INBOX.", "publish": "$JS.API."} {
		user := fmt.Sprintf("{user: me, password: pw, permissions: {%s: {deny: ['%s>']}}}", denied, subject)
		_, url := configuredServer(t, "", "authorization { users: ["+user+"] }")
		member(t, dir, "run p.toml --nats "+url).exits(1).mustSay(`"`+subject, "must be allowed")
		member(t, dir, "worker "+url).exits(1).mustSay(`"`+subject, "must be allowed")
	}
}

// serveEach calls serve for each connection to the address that it returns.
func serveEach(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// relay passes connections on to a server, and calls pace with the size of all that it passes either way.
func relay(t *testing.T, server string, pace func(bytes int)) string {
	pass := func(to, from net.Conn) {
		defer to.Close()
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			pace(n)
			if _, failure := to.Write(buffer[:n]); err != nil || failure != nil {
				return
			}
		}
	}
	return serveEach(t, func(client net.Conn) {
		if conn, err := net.Dial("tcp", server); err == nil {
			go pass(conn, client)
			pass(client, conn)
		}
	})
}

func TestFilesCrossASlowLink(t *testing.T) {
	t.Parallel()
	address, url := configuredServer(t, "", account("jetstream: enabled"))
	// The file takes longer than nats.go's five seconds, on the way up and on the way down.
	slow := strings.Replace(url, address, relay(t, address, func(bytes int) {
		time.Sleep(time.Duration(bytes) * time.Second / 1e6)
	}), 1)
	run := member(t, problemWithInput(t, 6e6), "run p.toml --json -j 0 --nats "+slow)
	run.awaitSaying("Workers get")
	member(t, t.TempDir(), "worker -j 2 "+slow).exits(0)
	if d := run.result(); d.Counts.Failed > 0 {
		t.Errorf("got %+v", d)
	}
}

func TestAWorkerGivesUpOnASilentServer(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	silent := serveEach(t, func(conn net.Conn) {
		attempts.Add(1)
		_, _ = io.Copy(io.Discard, conn)
	})
	member(t, t.TempDir(), "worker --wait 1s "+silent).exits(1).mustSay("has not answered for 1s")
	if attempts.Load() > 1 {
		t.Errorf("it sat out its first attempt, and made %d", attempts.Load())
	}

	// A server may also fall silent later, with the connection still open.
	var frozen atomic.Bool
	address, _ := configuredServer(t, "", account("jetstream: enabled"))
	worker := member(t, t.TempDir(), "worker --wait 3s nats://me:pw@"+relay(t, address, func(int) {
		if frozen.Load() {
			<-t.Context().Done()
		}
	}))
	worker.awaitSaying("Connected")
	frozen.Store(true)
	worker.exits(1).mustSay("has not answered for 3s")
}
