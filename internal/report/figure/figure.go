// Package figure draws a comparison for a paper, as SVG and PDF. Figures are as wide as a page's
// text, and can be read in black and white.
package figure

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Signature is in a comment of each file, which shows that attune may replace it.
const Signature = " Written by attune."

const (
	width    = 6.5 * vg.Inch
	fontSize = 9
	// padding keeps the outermost labels whole.
	padding = 4
)

// ErrEmpty is the error of a figure that has nothing to show.
var ErrEmpty = errors.New("there is nothing to draw")

// A Figure is ready to be written. The zero Figure is empty.
type Figure struct {
	height vg.Length
	draw   func(draw.Canvas)
}

// WriteSVG writes one whose text can be edited.
func (f Figure) WriteSVG(out io.Writer) error {
	if f.draw == nil {
		return ErrEmpty
	}
	canvas := vgsvg.New(width, f.height)
	f.drawOn(canvas)
	return writeSigned(out, canvas, "<svg ", "<!--"+Signature+" -->\n")
}

// WritePDF writes one with its font in it.
func (f Figure) WritePDF(out io.Writer) error {
	if f.draw == nil {
		return ErrEmpty
	}
	canvas := vgpdf.New(width, f.height)
	f.drawOn(pdfCanvas{canvas})
	// Nothing refers to what lies beyond the table of objects, so a comment there moves nothing.
	return writeSigned(out, canvas, "startxref", "%"+Signature+"\n")
}

func (f Figure) drawOn(canvas vg.CanvasSizer) {
	f.draw(draw.Crop(draw.New(canvas), padding, -padding, padding, -padding))
}

// writeSigned puts a comment before the last occurrence of a word.
func writeSigned(out io.Writer, canvas io.WriterTo, word, comment string) error {
	var content bytes.Buffer
	if _, err := canvas.WriteTo(&content); err != nil {
		return err
	}
	at := bytes.LastIndex(content.Bytes(), []byte(word))
	_, err := out.Write(bytes.Join([][]byte{content.Bytes()[:at], content.Bytes()[at:]}, []byte(comment)))
	return err
}

// A pdfCanvas makes up for vgpdf, which sets its fonts in Windows-1252 but passes UTF-8 to them.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	var encoded []byte
	for _, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	c.Canvas.FillString(face, at, string(encoded))
}

// newPlot returns one whose text all has one size.
func newPlot() *plot.Plot {
	p := plot.New()
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font = labelStyle().Font
	}
	return p
}

func labelStyle() text.Style {
	return text.Style{Color: black, Font: font.From(plot.DefaultFont, fontSize), Handler: plot.DefaultTextHandler}
}

// shortName keeps the end of a long name, which is where a plugin's path and a strategy's options differ.
func shortName(name string) string {
	const maxLength = 36
	if letters := []rune(name); len(letters) > maxLength {
		return "…" + string(letters[len(letters)-maxLength+1:])
	}
	return name
}
