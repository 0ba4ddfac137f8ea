// Package cproject has what the evaluators of C share, whichever compiler they tune. Its errors
// name the keys of [evaluator] that those have in common, such as sources and check.
//
//   - [CheckFiles] and [ObjectStems] find sources, and name their objects.
//   - [Output] runs a compiler or another tool.
//   - A [Linker] links objects, also for ARM without an operating system.
//   - A [Check] runs a program, on this machine or the simulator, and compares it with the baseline.
//   - A [Suite] runs a project's own test on tuned objects.
//
// Below it, package cflags takes a compiler's command apart, compdb reads a compilation
// database, and object reads and replaces object files.
package cproject
