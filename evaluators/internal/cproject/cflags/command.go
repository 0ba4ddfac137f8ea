package cflags

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/paths"
)

var (
	// takesWord matches the flags of gcc and clang whose value may be the next word.
	takesWord = regexp.MustCompile(`^-(` + strings.Join([]string{
		`[oxIDULBFATuezlG]`, `M[FTQJ]`, `X[\w-]+`, `target`, `arch`, `mllvm`, `meabi`, `mthread-model`,
		`-?include(-pch)?`, `-?imacros`, `i(system|system-after|quote|dirafter|sysroot|prefix|withprefix|withprefixbefore)`,
		`i(withsysroot|multilib|framework|vfsoverlay)`, `(cxx-|stdlib\+\+-)isystem`,
		`-(include-directory|define-macro|undefine-macro|language|std|sysroot|param|config)`,
		`-?specs`, `-?serialize-diagnostics`, `aux-info`, `dump(base|base-ext|dir)`, `wrapper`,
		`resource-dir`, `working-directory`, `fdebug-compilation-dir`, `dependency-file`,
	}, "|") + `)$`)
	// IsSource reports whether a file is named as C or C++ is, and IsCPlusPlus as C++.
	IsSource    = regexp.MustCompile(`\.(c|C|cc|cpp|CPP|cxx|c\+\+|cp)$`).MatchString
	IsCPlusPlus = regexp.MustCompile(`\.(C|cc|cpp|CPP|cxx|c\+\+|cp)$`).MatchString
	// IsIR reports whether a file is named as LLVM's IR is.
	IsIR = regexp.MustCompile(`\.(ll|bc)$`).MatchString
	// sideFile matches the flags that describe the object in a file which attune cannot write.
	sideFile = regexp.MustCompile(`^(-?-save-(temps|stats)|-fsave-optimization-record|` +
		`-foptimization-record-|-Wa,(.*,)?-a[a-z]*=)`)
)

// A Command is one run of a compiler, taken apart.
type Command struct {
	// Compiler is the words that start it: see splitCompiler.
	Compiler []string
	// Inputs are the words that are no flags, and Output is the word after -o.
	Inputs []string
	Output string
	// Flags are all the rest.
	Flags []string
	// Arguments holds the flags and the inputs in their order, which matters to a link.
	Arguments []Argument
}

// An Argument is an input, or a flag with its value.
type Argument struct {
	Words   []string
	IsInput bool
}

// Parse takes a whole command that runs in a folder, and reads its response files.
func Parse(dir string, words []string) (c Command, err error) {
	c.Compiler, words = splitCompiler(words)
	words, err = Expand(dir, words)
	if err != nil {
		return c, err
	}
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case (word == "-o" || word == "--output") && i+1 < len(words):
			i++
			c.Output = words[i]
		case strings.HasPrefix(word, "--output="):
			c.Output = word[len("--output="):]
		case strings.HasPrefix(word, "-o") && !strings.HasPrefix(word, "-obj"):
			c.Output = word[len("-o"):]
		case takesWord.MatchString(word) && i+1 < len(words):
			i++
			c.add(Argument{Words: []string{word, words[i]}})
		case word == "--":
		case strings.HasPrefix(word, "-") && word != "-":
			c.add(Argument{Words: []string{word}})
		default:
			c.add(Input(word))
		}
	}
	return c, nil
}

func (c *Command) add(a Argument) {
	c.Arguments = append(c.Arguments, a)
	if a.IsInput {
		c.Inputs = append(c.Inputs, a.Words...)
	} else {
		c.Flags = append(c.Flags, a.Words...)
	}
}

// Sources returns the inputs that are C, C++ or IR, or nil if there are none.
func (c Command) Sources() (sources []string) {
	for _, input := range c.Inputs {
		if IsSource(input) || IsIR(input) {
			sources = append(sources, input)
		}
	}
	return sources
}

// Compiles reports whether the command makes objects.
func (c Command) Compiles() bool { return c.makesCode() && slices.Contains(c.Flags, "-c") }

// Links reports whether the command makes a program or a library.
func (c Command) Links() bool { return c.makesCode() && !slices.Contains(c.Flags, "-c") }

func (c Command) makesCode() bool {
	onlyAsks := func(flag string) bool {
		return slices.Contains([]string{"-E", "-S", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help"}, flag)
	}
	return len(c.Inputs) > 0 && c.Output != "-" && !slices.ContainsFunc(c.Flags, onlyAsks)
}

// Program returns the path of what a link in a folder writes.
func (c Command) Program(dir string) string { return paths.Within(dir, cmp.Or(c.Output, "a.out")) }

// Object returns the path of the object that compiling a source in a folder writes.
func (c Command) Object(dir, source string) string {
	if c.Output != "" {
		return paths.Within(dir, c.Output)
	}
	return filepath.Join(dir, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+".o")
}

// SideFile returns a flag with which the compiler writes a file about its own object, such as
// the assembly, which would not be true of a winner. It returns "" if there is none.
func (c Command) SideFile() string {
	if i := slices.IndexFunc(c.Flags, sideFile.MatchString); i >= 0 {
		return c.Flags[i]
	}
	return ""
}
