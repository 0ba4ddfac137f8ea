// Package app has a plain function for each of attune's commands, such as [Run], [Compare] and
// [Export]. Each takes its options as a struct, and writes to a [Console]. None reads a flag,
// catches a signal or exits, so a test can call them.
//
// A function that searches takes two contexts. Ending interruptCtx ends the search, and the best so
// far is still reported. Ending ctx abandons it. interruptCtx must end when ctx does.
//
// A mistake in the options or in a problem is a [*usage.Error], which names the flag or the line.
package app
