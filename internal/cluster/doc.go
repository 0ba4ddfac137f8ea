// Package cluster spreads trials over machines, on NATS JetStream.
//
// For each trial that waits, the [Coordinator] puts a ticket in a work queue. A [Worker] that
// pulls one sends the coordinator a report, which that answers with an order to make a call. The
// call's result is the next report. The worker holds the ticket until it is told that there is no more
// to do. If it dies or freezes, JetStream delivers the ticket to another, which is given the same call.
//
// A ticket names no trial until it is first pulled, so that its worker can be given the one that
// suits it. A problem travels as a bundle, whose files go through the object store in pieces, each
// under its SHA-256.
//
// # Goroutines
//
// On the run's side:
//
//   - dispatcher.mu guards the dispatcher, its matcher, and every assignment, slot and lease in them.
//     Nobody waits for a worker while holding it.
//   - Each trial's goroutine owns a lease. It hands the dispatcher an order, waits for the report, and
//     has the resultVerifier check it, which may repeat the call on that same goroutine.
//   - One goroutine of nats.go delivers all reports to the dispatcher, which passes each result to its
//     lease through a channel. A timer ends each assignment that has been idle for too long.
//   - After a reconnection, or a ticket that found no queue, a new goroutine restores the streams, under
//     streams.mu, and reissues the tickets.
//
// On a worker:
//
//   - Each slot is a goroutine of the workerSession, and owns one evaluator of the workspace. A second
//     goroutine tells JetStream that the slot's ticket is still in progress.
//   - Slots share the workspace under its read lock. The slot that meets a new problem replaces the
//     workspace, under workerSession.opening, once the others have left the old one.
//   - The watchdog's goroutine, and the handlers of nats.go, end the session by cancelling its context.
package cluster
