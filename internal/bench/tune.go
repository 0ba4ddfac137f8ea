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

// openLLVM starts one evaluator process on a file, and returns a search for its size that lacks a strategy.
func openLLVM(ctx context.Context, file string) (*host.Host, core.Config, error) {
	problem, err := problem.Parse("", fmt.Appendf(nil, "evaluator = {use = 'llvm', sources = [%q]}\nobjective.minimize = 'size'", file))
	if err != nil {
		return nil, core.Config{}, err
	}
	host, err := host.New([]string{"attune", "serve", "llvm"}, problem.Setup, hclog.NewNullLogger())
	if err != nil {
		return nil, core.Config{}, err
	}
	evaluator := host.NewEvaluator()
	description, err := evaluator.Describe(ctx)
	if err != nil {
		return nil, core.Config{}, errors.Join(err, host.Close())
	}
	return host, core.Config{
		Workers: []core.Evaluator{evaluator}, Description: description, Objective: problem.Objective, Seed: 1, Budget: *trials,
	}, nil
}

// tune searches one file as the command does, with one evaluator process and a
// new store. It calls observe with the evaluator and each event.
func tune(ctx context.Context, scratch, file string, strategy core.Strategy, observe func(*host.Evaluator, core.Event)) (err error) {
	llvm, config, err := openLLVM(ctx, file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, llvm.Close()) }()
	store, err := store.Open(filepath.Join(scratch, core.HashOf(file).String()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	config.Store = store
	config.Strategy = strategy
	config.Observe = func(event core.Event) { observe(config.Workers[0].(*host.Evaluator), event) }
	_, err = core.Tune(ctx, config)
	return err
}
