// Package core runs searches. It defines what a [Strategy] and an [Evaluator]
// must do, and [Tune] joins the two: it owns the budget, the workers, the cache
// and the choice of a winner.
//
// The cache changes time, never results: with a deterministic evaluator, one
// problem, strategy and seed give the same trials and the same winner whatever
// the cache holds and however many workers there are.
package core
