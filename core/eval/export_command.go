package eval

import (
	"os"
	"slices"
)

// Makefile returns the name of the export's own makefile, if it has one. Give it to make with -f:
// make takes the first of several names that it finds, and the folder may have the user's.
func (e *Export) Makefile() string {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if e.Files[name] != nil {
			return name
		}
	}
	return ""
}

// buildCommand returns the command without its folder.
func (e *Export) buildCommand() []string {
	command := slices.Clone(e.Command)
	if len(command) == 0 || command[0] != "make" {
		return command
	}
	if name := e.Makefile(); name != "" && !slices.Contains(command, "-f") {
		command = slices.Insert(command, 1, "-f", name)
	}
	// Through these, make would take other makefiles, variables, or a flag such as -n.
	var unset []string
	for _, name := range []string{"MAKEFILES", "MAKEFLAGS", "GNUMAKEFLAGS"} {
		if os.Getenv(name) != "" {
			unset = append(unset, "-u", name)
		}
	}
	if unset == nil {
		return command
	}
	return slices.Concat([]string{"env"}, unset, command)
}
