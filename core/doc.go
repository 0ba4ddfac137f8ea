// Package core is what the author of a strategy or an evaluator needs, and what a program
// needs to run a search: a [Strategy] proposes points, an [Evaluator] builds and measures
// them, and [Tune] joins the two. A [Function] is the simplest evaluator.
//
// Most of its names stand for those of the packages below it, which have the full documentation:
//
//   - [github.com/attune/attune/core/space] has points, parameters and moves.
//   - [github.com/attune/attune/core/eval] has the evaluator's side, trials and objectives.
//   - [github.com/attune/attune/core/search] has the strategy's side, and results.
//
// The cache changes time, never results: with a deterministic evaluator, one
// problem, strategy and seed give the same trials and the same winner whatever
// the cache holds and however many evaluators there are.
package core
