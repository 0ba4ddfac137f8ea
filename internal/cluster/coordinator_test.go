package cluster

import (
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go/jetstream"
)

func listen(t *testing.T) *Coordinator {
	c, err := Listen(t.Context(), "127.0.0.1:0", Access{Name: "n", Token: "t"}, hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestALateAcknowledgementRemovesNoNewTicket(t *testing.T) {
	c := listen(t)
	c.dispatcher.setProblem("problem", nil)
	var pulled [2]jetstream.Msg
	for i := range pulled {
		c.streams.remove(t.Context())
		if err := c.streams.declare(t.Context()); err != nil {
			t.Fatal(err)
		}
		c.dispatcher.issue(nil)
		consumer, err := c.conn.consumer(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		pulled[i], err = consumer.Next()
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := pulled[0].DoubleAck(t.Context()); err == nil {
		t.Error("the new queue took an acknowledgement for the old")
	}
	if err := pulled[1].DoubleAck(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAMessagePastTheServersLimit(t *testing.T) {
	c := listen(t)
	var got report
	sent := report{Result: make([]byte, c.conn.nats.MaxPayload())}
	data, err := c.conn.encode(t.Context(), sent)
	if err == nil {
		err = c.conn.decode(t.Context(), data, &got)
	}
	if err != nil || len(data) > 100 || len(got.Result) != len(sent.Result) {
		t.Errorf("got %d bytes and %v", len(data), err)
	}
}
