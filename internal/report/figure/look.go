package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/report/chart"
)

var (
	black     = color.Gray{}
	grey      = color.Gray{Y: 0x70}
	lightGrey = color.Gray{Y: 0xdd}
	// colours, dashes and shapes are those of the comparison's page.
	colours = []uint32{0x0072b2, 0xd55e00, 0x008a64, 0xb5568c, 0xa87400, 0x1c1c1c, 0x2f93c9, 0x6a3d9a, 0x767676, 0x7a4a1d}
	dashes  = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}, {3, 3}, {8, 2}, {1, 3}}
	shapes  = []polygon{{corners: 24}, {corners: 4, turn: 45}, {corners: 3}, {corners: 4}, {corners: 3, turn: 180}}
)

// A look tells a strategy apart in three ways, so that any one of them will do.
type look struct {
	line   draw.LineStyle
	marker draw.GlyphStyle
}

// lookOf takes a strategy's place among all.
func lookOf(i int) look {
	rgb := colours[i%len(colours)]
	colour := color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
	// Once the colours repeat, each has another shape.
	shape := shapes[(i+2*(i/len(colours)))%len(shapes)]
	shape.isHollow = i/len(shapes)%2 == 1
	return look{
		line:   draw.LineStyle{Color: colour, Width: 1.1, Dashes: dashes[i%len(dashes)]},
		marker: draw.GlyphStyle{Color: colour, Radius: 2.8, Shape: shape},
	}
}

// thinLine is for intervals.
func (l look) thinLine() draw.LineStyle { return draw.LineStyle{Color: l.line.Color, Width: 0.6} }

// Thumbnail implements [plot.Thumbnailer].
func (l look) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(l.line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	c.DrawGlyphNoClip(l.marker, c.Center())
}

// A polygon is a regular one with a corner at the top, turned by some degrees.
type polygon struct {
	corners  int
	turn     float64
	isHollow bool
}

// DrawGlyph implements [draw.GlyphDrawer].
func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	var points []vg.Point
	for i := range p.corners + 2 {
		sin, cos := math.Sincos(2*math.Pi*float64(i)/float64(p.corners) + p.turn*math.Pi/180)
		points = append(points, centre.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(style.Radius)))
	}
	inside := style.Color
	if p.isHollow {
		inside = color.White
	}
	c.FillPolygon(inside, points)
	c.StrokeLines(draw.LineStyle{Color: style.Color, Width: 0.8}, points)
}

// roundTicks labels the same round values as the pages do.
var roundTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for _, tick := range (chart.Scale{Low: low, High: high}).Ticks() {
		ticks = append(ticks, plot.Tick{Value: tick.At, Label: tick.Label})
	}
	return ticks
})

// A drawing is a [plot.Plotter] made of a function, which gets the way from values to places.
type drawing func(c draw.Canvas, place func(x, y float64) vg.Point)

// Plot implements [plot.Plotter].
func (d drawing) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	d(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}
