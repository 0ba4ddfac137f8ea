package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/host"
)

// tune searches one file as the command does, with one evaluator process and a
// new store. It calls observe with the evaluator and each event.
func tune(ctx context.Context, scratch, file string, strategy core.Strategy, observe func(*host.Evaluator, core.Event)) (err error) {
	problem, err := problem.Parse("", fmt.Appendf(nil, "evaluator = {use = 'llvm', sources = [%q]}\nobjective.minimize = 'size'", file))
	if err != nil {
		return err
	}
	host, err := host.New([]string{"attune", "serve", "llvm"}, problem.Setup, hclog.NewNullLogger())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	evaluator := host.NewEvaluator()
	description, err := evaluator.Describe(ctx)
	if err != nil {
		return err
	}
	store, err := store.Open(filepath.Join(scratch, core.HashOf(file).String()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	_, err = core.Tune(ctx, core.Config{
		Workers: []core.Evaluator{evaluator}, Description: description, Objective: problem.Objective, Store: store,
		Strategy: strategy, Seed: 1, Budget: *trials, Observe: func(event core.Event) { observe(evaluator, event) },
	})
	return err
}
