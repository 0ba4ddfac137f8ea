// Package record is how attune cc tells a run what a project's build did. The run names a folder
// in the environment and leaves a [Request] there, and each attune cc adds an [Entry].
package record

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// Variable names the folder.
const Variable = "ATTUNE_RECORD"

const requestName = "request.json"

// A Request says what attune cc is to do beside recording. The zero value asks for nothing more.
type Request struct {
	// Link is the output of the link that the run is about, once that is known.
	Link string
	// Examine asks for the Module and the Savings of that link.
	Examine bool
	// CompileFlags are added to the commands that compile any of Sources, and LinkFlags to the link.
	Sources, CompileFlags, LinkFlags []string
	// Compiler, if set, runs those compiles in the place of their own, and with SwapsLink the link. It does not get the
	// flags that begin with any of Dropped, and gets Level for any that optimises.
	Compiler, Dropped []string
	Level             string
	SwapsLink         bool
}

// An Entry is one command that compiled or linked.
type Entry struct {
	Dir     string
	Command cflags.Command
	// Source is the input of a compile. A command with several has an entry for each.
	Source string
	// Output is the path of its object or program, and Copy that of a copy in the folder. A link's
	// copy has symbols even if the link strips them, and exists even if it overflows.
	Output, Copy string
	// Untouched, if set, is the file of a compile's bitcode without its passes.
	Untouched string
	// Overflows has, for a link that failed for lack of room, the bytes that each region lacked.
	Overflows map[string]int64
	// Applied names the targets whose winners it used, and Notes says why it did not use others.
	Applied, Notes []string
	// Statuses says what has become of each winner that is for it.
	Statuses []winners.Status
	// Module is nil unless the link has inputs for LTO.
	Module *Module
	// Savings has the bytes that each option of package linkopt saves the link, by name.
	Savings map[string]int64
}

// A Module is the whole program, as a linker has merged it for LTO.
type Module struct {
	// Merged and Optimised are files of IR, before and after the linker's passes.
	Merged, Optimised string
	// Imports names what Merged needs other objects and archives to define.
	Imports []string
	// LibraryFunctions names the program's own versions of those that a pass may add a call of.
	LibraryFunctions []string
	// Untouched is nil if the module cannot be had without the passes of the compiles.
	Untouched *Untouched
	// Flags make clang generate code as the linker does.
	Flags []string
	// Size is that of the image when the object of Optimised is linked in the place of the bitcode.
	Size object.Size
	// IsThin says that the link uses ThinLTO.
	IsThin bool
	// Fault, if set, says why the link cannot be tuned.
	Fault string
}

// Untouched is a [Module] as it is when the compiles leave their passes out.
type Untouched struct {
	// Merged is the file of its IR.
	Merged string
	// Sources has the path of each source, and says whether its passes were left out.
	Sources map[string]bool
	// Names maps those that the linker gave to some static functions to those that they have now.
	Names map[string]string
}

// Begin makes a folder for the entries of one build.
func Begin(scratch string, request Request) (folder string, err error) {
	folder, err = os.MkdirTemp(scratch, "record-")
	if err != nil {
		return "", err
	}
	return folder, writeJSON(filepath.Join(folder, requestName), request)
}

// ReadRequest returns the one in a folder.
func ReadRequest(folder string) (Request, error) {
	var request Request
	err := readJSON(filepath.Join(folder, requestName), &request)
	return request, err
}

// NewFile returns a path in the folder that no other command has.
func NewFile(folder string) string { return filepath.Join(folder, rand.Text()) }

// Add leaves an entry in a folder.
func Add(folder string, entry Entry) error { return writeJSON(NewFile(folder)+".entry", entry) }

// Entries returns those of a folder, in an order that does not depend on which command ran first.
func Entries(folder string) ([]Entry, error) {
	var entries []Entry
	for _, path := range paths.Glob(folder, "*.entry") {
		var entry Entry
		if err := readJSON(path, &entry); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Output, b.Output), cmp.Compare(a.Source, b.Source),
			slices.Compare(a.Command.Words(), b.Command.Words()))
	})
	return entries, nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return object.Replace(path, text)
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
