// Package report writes results for people and for programs: the summary and the JSON of a run, its
// progress, and the lists of runs, spaces, strategies and evaluators. It decides nothing and runs nothing.
//
// The packages below it write the rest: comparison the ranking of strategies, history the trials
// and the page of a stored run, and viewer the page of what each phase does. They share chart and cell.
package report
