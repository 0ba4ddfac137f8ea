package main

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/attune/attune/internal/need"
)

func TestAWrongTokenGetsNothing(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "env >&2; [ $1 -gt 3 ] && echo $1", "", lowest)
	run := member(t, dir, "run p.toml --json -v --listen 127.0.0.1:0 -j 0")
	for _, options := range [][]nats.Option{nil, {nats.Token("wrong")}, {nats.Token(secret + "x")}, {nats.UserInfo(secret, secret)}} {
		if _, err := nats.Connect(run.url(), options...); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("a stranger got %v", err)
		}
	}
	temporary := t.TempDir()
	joinWorkers(t, run.url(), 1, "ATTUNE_TOKEN=wrong", "TMPDIR="+temporary)[0].exits(1).mustSay("does not take this ATTUNE_TOKEN")
	if files, _ := os.ReadDir(temporary); len(files) > 0 {
		t.Errorf("it got %v", files)
	}
	worker := joinWorkers(t, run.url(), 1)[0].exits(0)
	run.exits(0)
	attune(t, dir, "report").exits(0)
	shown := attune(t, dir, "show --json").exits(0).stdout.String()
	if !strings.Contains(shown, "PATH=") && !strings.Contains(shown, "WHO=") {
		t.Errorf("the failures do not show the environment:\n%s", shown)
	}
	for _, text := range []string{run.stdout.String(), run.stderr.String(), worker.stderr.String(), shown, read(t, dir, "run.html"), read(t, dir, "attune.db")} {
		if strings.Contains(text, secret) {
			t.Errorf("the token is in:\n%s", text)
		}
	}
}

func TestAccessIsClosedByDefault(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "echo $1", "", lowest)
	for _, c := range []struct{ args, env, want string }{
		{"run p.toml --listen 127.0.0.1:0", "ATTUNE_TOKEN=", "needs a secret in ATTUNE_TOKEN"},
		{"compare p.toml --nats 127.0.0.1:0", "ATTUNE_TOKEN=", "set ATTUNE_TOKEN"},
		{"worker nats://127.0.0.1:0", "ATTUNE_TOKEN=", "set ATTUNE_TOKEN"},
		{"run p.toml --listen :0", "", "needs TLS"},
		{"run p.toml --listen 0.0.0.0:0", "", "needs TLS"},
		{"run p.toml --listen 4222", "", "must be HOST:PORT"},
		{"run p.toml --listen 127.0.0.1:0 --tls-cert p.toml --tls-key p.toml", "", "as PEM"},
		{"run p.toml --listen 127.0.0.1:0 --name a.b", "", "--name must be"},
		{"run p.toml -j 0", "", "-j must be"},
		{"worker nats://me:" + secret + "/x@127.0.0.1:0", "", "must be like nats://HOST:PORT"},
	} {
		i := member(t, dir, c.args, c.env).exits(2)
		if i.mustSay(c.want); strings.Contains(i.stderr.String(), secret) {
			t.Error(i.stderr.String())
		}
	}
}

func TestServersOfOthers(t *testing.T) {
	t.Parallel()
	dir := commandProblem(t, "echo $1", "", lowest)
	open, plain, users := freeAddress(t), freeAddress(t), freeAddress(t)
	startServer(t, open, "--jetstream", "--store_dir", t.TempDir())
	member(t, dir, "run p.toml --nats "+open).exits(1).mustSay("lets in anyone")
	member(t, dir, "worker "+open).exits(1).mustSay("lets in anyone")
	startServer(t, plain, "--auth", secret)
	member(t, dir, "run p.toml --nats "+plain).exits(1).mustSay("--jetstream")
	member(t, dir, "worker --wait 1s "+freeAddress(t)).exits(1).mustSay("Waiting for the server", "--wait")

	startServer(t, users, "--jetstream", "--store_dir", t.TempDir(), "--user", "me", "--pass", secret)
	url := "nats://me:" + secret + "@" + users
	run := member(t, dir, "run p.toml -j 0 --nats "+url, "ATTUNE_TOKEN=")
	run.awaitSaying("Workers get")
	member(t, dir, "run p.toml --nats "+url).exits(1).mustSay("another --name")
	member(t, dir, "run p.toml --store other.db --name other --nats "+url).exits(0)
	worker := member(t, dir, "worker "+url, "ATTUNE_TOKEN=").exits(0)
	if said := run.exits(0).stderr.String() + worker.stderr.String(); strings.Contains(said, secret) {
		t.Error(said)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	// Its certificate is for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir := commandProblem(t, "[ -e key.pem ] && [ -n \"$WHO\" ] && exit 1; echo $1", "", lowest)
	write(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	run := member(t, dir, "run p.toml --json -j 0 --listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem")
	member(t, dir, "worker "+run.url()).exits(1).mustSay("--tls-ca")
	member(t, need.Files(t, nil), "worker --tls-ca "+dir+"/cert.pem "+run.url(), "WHO=1").exits(0)
	if d := run.result(); d.Targets[0].Best.Objective != 1 || d.Counts.Failed > 0 {
		t.Errorf("got %+v", d)
	}
}
