// Package search runs strategies. [Tune] gives a [Strategy] a [Run] for each target, holds it to
// its budget, shares time among the targets, and chooses the winners. [Compare] does the same for
// many strategies and seeds, without winners.
//
// With a deterministic evaluator, one problem, strategy and seed give the same trials and the
// same winner, whatever the cache holds and however many evaluators there are.
//
// # Goroutines
//
// The caller's goroutine owns the session. It starts a goroutine for each group of evaluators
// (session.forEach), and does nothing else until they have ended.
//
// A targetSearch, with its targetRun, trialLog, selector and pipeline, belongs to one goroutine at
// a time, and has no locks. That is the goroutine of the group that works on the target, which calls
// the strategy, and so also runs Evaluate. A joint strategy's goroutine owns those of all targets.
// When targets take turns, each strategy has a goroutine of its own, which runs only while
// a group's goroutine waits for it (pausableSearch.takeTurn).
//
// Evaluate starts a goroutine for each point that the cache cannot answer. That goroutine has
// one evaluator to itself, and sends back one answer. It never touches a search, which records
// the answers in the order of their proposal.
//
// All else that goroutines share either never changes (targetState, spaces and scorers) or has
// its own lock: the cache, the timer, progress, the offers, a comparison's results and the [Recorder].
package search
