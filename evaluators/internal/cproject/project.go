package cproject

import (
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
)

// A Project is what a build has put into its image.
type Project struct {
	// Name is the image's, for people, and Image the file with its symbols.
	Name  string
	Image *object.File
	// Entries are the sources whose objects are in the image.
	Entries []compdb.Entry
	// Link is nil unless the image's link has a module to tune.
	Link *record.Entry
	// Verify asks for the built-in check, and HasCheck says that the user has one too.
	Verify, HasCheck bool
}

// PlacedApart returns an image's sections for those of some functions that are not with most of
// the code. It takes their sizes, which tell static functions of one name apart.
func PlacedApart(image *object.File, sizes map[string]int64) map[string]string {
	defined, _ := image.Symbols()
	code := map[string]int64{}
	usual := ""
	for _, symbol := range defined {
		if symbol.IsFunction {
			code[symbol.Section] += symbol.Size
		}
		if code[symbol.Section] > code[usual] {
			usual = symbol.Section
		}
	}
	// In a small image, such as a flash loader, most of the code may be that which runs from RAM.
	if code[".text"] > 0 && (code[usual] < 4*code[".text"] || image.IsInRAM(usual)) {
		usual = ".text"
	}
	apart := map[string]string{}
	for _, symbol := range defined {
		isElsewhere := symbol.Section != usual && symbol.Section != ".text"
		if size, isOwn := sizes[symbol.Name]; isOwn && isElsewhere && image.CouldBe(symbol, size) {
			apart[symbol.Name] = symbol.Section
		}
	}
	return apart
}
