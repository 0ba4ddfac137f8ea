package eval

import (
	"context"

	"github.com/attune/attune/core/space"
)

// An Imager is an evaluator whose targets end up in one image, such as a linked program.
// The targets' own metrics guide the search, and the image's decide what is kept.
type Imager interface {
	// Image builds the choices together, with the baselines of the other targets, and runs the
	// user's check if there is one. It is called with no choices first, and with the winners last.
	Image(ctx context.Context, choices []Choice) (*Image, error)
}

// An Image is what the user ships.
type Image struct {
	Name    string
	Metrics Metrics
	// Hash covers all of the image that the machine loads. It is zero if the build cannot finish the image.
	Hash space.Hash
	// Functions has the size of each.
	Functions map[string]float64
	// Checked says that the user's check has passed on it.
	Checked bool
	// Notes are sentences for the report.
	Notes []string
}
