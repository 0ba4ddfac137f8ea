package main

import (
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// makeProblem returns a problem whose best x is 5. Its Makefile has these rules, and one that
// "compiles" N into k.o. It needs no compiler: the programs are scripts.
func makeProblem(t *testing.T, rules, settings string) string {
	need.Program(t, "make")
	dir := commandProblem(t, "", settings, lowest)
	const object = "k.o:\n\tprintf '#!/bin/sh\\necho %s\\n' $$((($(N) - 5) * ($(N) - 5))) > $@\n"
	write(t, dir, "Makefile", rules+object)
	return dir
}

const (
	linksOnce   = "prog: k.o\n\tcp k.o prog; chmod +x prog\n"
	alwaysLinks = ".PHONY: prog\nprog: k.o\n\tcp k.o prog; echo '# $(M)' >> prog; chmod +x prog\n"
	linksToOut  = "$(OUT): k.o\n\tcp k.o $@; chmod +x $@\n"
	paramM      = "[[param]]\nname = 'm'\nmin = 1\nmax = 3\n"
)

// makeForms are the ways to start make. MAKE stands for it, with or without -B.
var makeForms = map[string]struct{ rules, settings string }{
	"with a parameter for the link": {alwaysLinks, "build = ['sh', '-c', 'MAKE N={x} M={m}']\nrun = ['./prog']\n" + paramM},
	"also reaching the link":        {alwaysLinks, "build = ['sh', '-c', 'MAKE N={x} M={x}']\nrun = ['./prog']"},
	"writing {program}":             {linksToOut, "build = ['sh', '-c', 'MAKE N={x} OUT={program}']\nrun = ['{program}']"},
	"copied to {program}":           {linksOnce, "build = ['sh', '-c', 'MAKE N={x} && cp prog {program}']\nrun = ['{program}']"},
	"relinked and copied":           {alwaysLinks, "build = ['sh', '-c', 'MAKE N={x} && cp prog {program}']\nrun = ['{program}']"},
	"relinked in a shell":           {alwaysLinks, "build = ['sh', '-c', 'MAKE N={x}']\nrun = ['./prog']"},
	"with a log":                    {linksOnce, "build = ['sh', '-c', 'MAKE N={x} > build.log']\nrun = ['sh', '-c', './prog']"},
	"in the run":                    {alwaysLinks, "run = ['sh', '-c', 'MAKE -s N={x} && ./prog']"},
}

func TestAStaleFileIsAnErrorHoweverMakeIsStarted(t *testing.T) {
	for name, c := range makeForms {
		t.Run(name, func(t *testing.T) {
			dir := makeProblem(t, c.rules, strings.ReplaceAll(c.settings, "MAKE", "make"))
			attune(t, dir, searchAll).exits(2).mustSay("does not rebuild when x changes", "leaves k.o", "make -B")
		})
	}
}

func TestTheAdviceToForceMakeWorksSideBySide(t *testing.T) {
	for name, c := range makeForms {
		t.Run(name, func(t *testing.T) {
			dir := makeProblem(t, c.rules, strings.ReplaceAll(c.settings, "MAKE", "make -B"))
			attune(t, dir, searchAll).finds(5, true)
			attune(t, dir, searchAll).finds(5, false)
		})
	}
}

func TestMakeIsFoundDeepWithinScripts(t *testing.T) {
	dir := makeProblem(t, alwaysLinks, "build = ['sh', 'outer.sh', '{x}']\nrun = ['./prog']\nbaseline = { x = 0 }")
	write(t, dir, "outer.sh", "sh inner.sh $1")
	write(t, dir, "inner.sh", "make N=$1")
	withEnv(t, dir, searchAll, "MAKEFLAGS=-j2").exits(2).mustSay("does not rebuild when x changes")
}

func TestACorrectMakefileMayHaveDatesAndIdleParameters(t *testing.T) {
	const rules = ".PHONY: always\nprog: k.o date.o\n\tcat k.o date.o > prog; chmod +x prog\n" +
		"date.o:\n\techo \"# $$(date) $$$$\" > $@\n" +
		"k.o: n\nn: always\n\techo $(N) | cmp -s - n || { sleep 0.02; echo $(N) > n; }\n"
	dir := makeProblem(t, rules, "build = ['sh', '-c', 'make N={x} M={m} >> log']\nrun = ['./prog']\n"+paramM)
	attune(t, dir, searchAll).finds(5, true)
	attune(t, dir, searchAll).finds(5, false)
}

func TestTheCheckOfMakeCausesNoTimeout(t *testing.T) {
	// A full build takes longer than a trial may. In the second case, the check is given up.
	for _, slow := range []string{"sleep 1.5", "sleep 600"} {
		rules := ".PHONY: k.o\nprog: k.o library\n\tcp k.o prog; chmod +x prog\nlibrary:\n\t" + slow + "; touch $@\n"
		dir := makeProblem(t, rules, "build = ['make', 'N={x}']\nrun = ['./prog']\ntimeout = '1s'")
		write(t, dir, "library", "")
		if d := attune(t, dir, searchAll).result(); d.Counts.Failed > 0 || d.Targets[0].Best.Params["x"] != 5.0 {
			t.Errorf("with %s: %+v", slow, d)
		}
	}
}

func TestABuildWithoutMakeIsNotRepeated(t *testing.T) {
	const settings = "build = ['sh', '-c', 'echo make >> log; echo {x} > {program}']\nrun = ['cat', '{program}']"
	dir := commandProblem(t, "", settings, lowest)
	attune(t, dir, searchAll).finds(1, true)
	if builds := strings.Count(read(t, dir, "log"), "\n"); builds != 11 {
		t.Errorf("ten points and the winner took %d builds", builds)
	}
}
