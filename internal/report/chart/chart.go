// Package chart has the axes of the reports' charts, which are SVG without a script.
package chart

import (
	_ "embed"
	"html/template"
	"math"
	"sort"

	"github.com/attune/attune/internal/report/cell"
)

// The size of a frame, as parts.html has it.
const width, height = 480, 280

//go:embed parts.html
var parts string

// Page parses a page that may use the template "axes" for a [Frame].
func Page(text string, functions template.FuncMap) (*template.Template, error) {
	return template.Must(template.New("page").Funcs(functions).Parse(parts)).Parse(text)
}

// A Scale is the span of an axis.
type Scale struct{ Low, High float64 }

func (s Scale) share(value float64) float64 { return (value - s.Low) / (s.High - s.Low) }

// A Frame is two axes.
type Frame struct {
	XLabel, YLabel string
	X, Y           Scale
}

// PixelX returns where a value of X is.
func (f Frame) PixelX(x float64) float64 { return width * f.X.share(x) }

// PixelY returns where a value of Y is. What is beyond the frame is clipped, and need only stay beyond it.
func (f Frame) PixelY(y float64) float64 { return height * (1 - max(-1, min(2, f.Y.share(y)))) }

// A Tick is a round value on an axis.
type Tick struct {
	At    float64
	Label string
}

// XTicks returns up to eight ticks for the horizontal axis.
func (f Frame) XTicks() []Tick { return f.X.ticks(f.PixelX) }

// YTicks returns up to eight ticks for the vertical axis.
func (f Frame) YTicks() []Tick { return f.Y.ticks(f.PixelY) }

// Ticks returns up to eight, each at its value.
func (s Scale) Ticks() []Tick { return s.ticks(func(value float64) float64 { return value }) }

func (s Scale) ticks(place func(float64) float64) (ticks []Tick) {
	rough := (s.High - s.Low) / 7
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 5, 10}
	stride := unit * factors[min(sort.SearchFloat64s(factors, rough/unit), 3)]
	for n := math.Ceil(s.Low / stride); n*stride <= s.High && len(ticks) < 8; n++ {
		ticks = append(ticks, Tick{place(n * stride), cell.Number(n*stride + 0)})
	}
	return ticks
}
