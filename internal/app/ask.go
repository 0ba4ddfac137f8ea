package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
)

// An askRequest tells the costs of a point or, without a point, asks for one.
type askRequest struct {
	Point *core.Point `json:"point"`
	Costs []float64   `json:"costs"`
}

// An askReply has no point if one was told, or if none is left.
type askReply struct {
	Point *core.Point `json:"point,omitempty"`
	Error string      `json:"error,omitempty"`
}

// AskAndTell lets another process drive a [core.Tuner], with a line of JSON for each request and each reply.
// The first reply comes unasked, once the problem has been accepted. Its evaluator is not used.
func AskAndTell(in io.Reader, out io.Writer, p *problem.Problem, strategyName string, seed int64) error {
	choice, err := chooseStrategy("--strategy", strategyName, p, nil, nil)
	if err != nil {
		return err
	}
	if choice.isPlugin {
		return usage.Errorf("--strategy: asking and telling takes a built-in strategy")
	}
	strategy, err := choice.newBuiltIn()
	if err != nil {
		return err
	}
	tuner, err := core.NewTuner(p.Setup.Space, strategy, len(p.Objective.All()), uint64(seed))
	if err != nil {
		return p.Locate(err)
	}
	defer tuner.Close()

	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	for reply := (askReply{}); ; {
		var request askRequest
		if err := cmp.Or(replies.Encode(reply), requests.Decode(&request)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply = answer(tuner, request)
	}
}

func answer(tuner *core.Tuner, request askRequest) (reply askReply) {
	var err error
	if request.Point != nil {
		err = tuner.Tell(*request.Point, request.Costs...)
	} else {
		reply.Point = new(core.Point)
		*reply.Point, err = tuner.Ask()
	}
	if _, isOver := errors.AsType[core.Stop](err); isOver {
		return askReply{}
	}
	if err != nil {
		return askReply{Error: err.Error()}
	}
	return reply
}
