package cflags

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Input returns the argument for a file.
func Input(path string) Argument { return Argument{Words: []string{path}, IsInput: true} }

// Words returns the whole command.
func (c Command) Words() []string {
	words := slices.Clone(c.Compiler)
	for _, a := range c.Arguments {
		words = append(words, a.Words...)
	}
	if c.Output != "" {
		words = append(words, "-o", c.Output)
	}
	return words
}

// Rewrite returns the command with other arguments in the place of each.
func (c Command) Rewrite(replace func(Argument) []Argument) Command {
	rewritten := Command{Compiler: c.Compiler, Output: c.Output}
	for _, old := range c.Arguments {
		for _, a := range replace(old) {
			rewritten.add(a)
		}
	}
	return rewritten
}

// With returns the command with more flags at its end.
func (c Command) With(flags ...string) Command {
	longer := c.Rewrite(func(a Argument) []Argument { return []Argument{a} })
	if flags != nil {
		longer.add(Argument{Words: flags})
	}
	return longer
}

// Mentions reports whether any flag holds a text.
func (c Command) Mentions(text string) bool {
	return slices.ContainsFunc(c.Flags, func(flag string) bool { return strings.Contains(flag, text) })
}

// LinkTo returns a link that writes to another path, and leaves the link's own files alone.
func (c Command) LinkTo(output string) Command {
	c.Output = output
	for _, flag := range []string{"-Map", "--dependency-file", "--out-implib"} {
		if c.Mentions(flag) {
			c = c.With("-Xlinker", flag+"="+output+flag)
		}
	}
	return c
}

var stripFlag = regexp.MustCompile(`^(-Wl,|-Xlinker )?(-s|--strip-all|-x|--discard-all)$`)

// KeepingSymbols returns a link without its flags that strip the output.
func (c Command) KeepingSymbols() Command {
	return c.SplitLinkerLists().Rewrite(func(a Argument) []Argument {
		if stripFlag.MatchString(strings.Join(a.Words, " ")) {
			return nil
		}
		return []Argument{a}
	})
}

// SplitLinkerLists returns the command with a -Wl for each word that goes to the linker.
func (c Command) SplitLinkerLists() Command {
	return c.Rewrite(func(a Argument) (split []Argument) {
		list, isList := strings.CutPrefix(a.Words[0], "-Wl,")
		if !isList || len(a.Words) > 1 {
			return []Argument{a}
		}
		for word := range strings.SplitSeq(list, ",") {
			split = append(split, Argument{Words: []string{"-Wl," + word}})
		}
		return split
	})
}

// LibraryFolders returns those of -L, in order.
func (c Command) LibraryFolders() (folders []string) {
	for _, a := range c.SplitLinkerLists().Arguments {
		word := strings.TrimPrefix(strings.Join(a.Words, ""), "-Wl,")
		if folder, ok := strings.CutPrefix(word, "-L"); ok && !a.IsInput {
			folders = append(folders, folder)
		}
	}
	return folders
}

// dependsOnOneCommand matches the flags whose effect would change if each source had a command of its own.
var dependsOnOneCommand = regexp.MustCompile(`^-(x|M|Wp,-M|fstack-usage|ftime-trace)`)

// CheckSplit returns an error unless the sources of a link can be compiled apart, to the same effect.
func (c Command) CheckSplit() error {
	flag := c.SideFile()
	if i := slices.IndexFunc(c.Flags, dependsOnOneCommand.MatchString); i >= 0 {
		flag = c.Flags[i]
	}
	if flag != "" {
		return fmt.Errorf("this command has %s, and links too; compile it with -c", flag)
	}
	return nil
}

// CompileOnly returns the command that makes an object of one source of a compile, or of a link with clang.
func (c Command) CompileOnly(source, object string) Command {
	c.Output = object
	compile := c.Rewrite(func(a Argument) []Argument {
		if a.IsInput && a.Words[0] != source {
			return nil
		}
		return []Argument{a}
	})
	if c.Compiles() {
		return compile
	}
	return compile.With("-c", "-Qunused-arguments")
}
