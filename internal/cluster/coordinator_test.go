package cluster

import (
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attune/attune/core"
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
	var pulled [2]jetstream.Msg
	for i := range pulled {
		c.clear(t.Context())
		err := c.declare(t.Context())
		c.publish("id")
		consumer, failure := c.consumer(t.Context())
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		} else if pulled[i], err = consumer.Next(); err != nil {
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
	sent := report{Build: &core.Build{Trace: make(core.Trace, c.conn.MaxPayload()/16)}}
	data, err := c.seal(t.Context(), sent)
	if err == nil {
		err = c.unseal(t.Context(), data, &got)
	}
	if err != nil || len(data) > 100 || len(got.Build.Trace) != len(sent.Build.Trace) {
		t.Errorf("got %d bytes and %v", len(data), err)
	}
}
