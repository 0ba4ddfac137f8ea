// Package host starts plugins and supervises them: compilers crash and hang on odd inputs, and so does
// new code. The plugin's own side is package plugins.
//
// A [Host] has the evaluators of one problem. Each [Evaluator] makes its calls through a supervisor, which
// holds a process to the timeout and the memory cap, and replaces it when it dies. A [Strategy] is one
// process, whose questions a strategySession answers. A launcher starts either kind.
//
// # Goroutines
//
// The package starts no goroutine that outlives a call, except those of go-plugin and of the tracer.
//
//   - One goroutine makes a Host and its evaluators, and closes it when no call is under way. In between,
//     a Host is only read, but for its atomic flags and its log of inputs, which has a lock of its own.
//   - Any goroutine may call an Evaluator. It then holds the supervisor's lock, and owns the process until
//     the call returns. Two timers watch the call, for the timeout and for the memory cap. They touch
//     nothing of the supervisor: they cancel the call's context, and the caller stops the process.
//   - Locks are taken in the order Evaluator.measuring, main supervisor, untraced supervisor.
//   - Each search of a Strategy runs on its caller's goroutine, with its own stream and strategySession.
//     Searches share only what is under Strategy.mu. A search's timer kills the process, which ends all.
//   - go-plugin's goroutines write to a process's pluginLog, which is safe for that.
package host
