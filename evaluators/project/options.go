package project

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/linkopt"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/winners"
)

const optionsName = "the linker's options"

// An optionsTarget has a parameter for each option of the linker that makes the image smaller.
type optionsTarget struct {
	link  *record.Entry
	names []string
	image *object.File
	// stack is the image's, which no option changes.
	stack int64
}

func newOptionsTarget(link *record.Entry, image *object.File) *optionsTarget {
	if link == nil {
		return nil
	}
	t := &optionsTarget{link: link, image: image}
	for _, option := range linkopt.All {
		if option.Caveat == "" && link.Savings[option.Name] > 0 {
			t.names = append(t.names, option.Name)
		}
	}
	if t.names == nil {
		return nil
	}
	return t
}

func (t *optionsTarget) describe() core.Target {
	target := core.Target{
		Name:        optionsName,
		Baseline:    t.metrics(core.Point{}),
		Fingerprint: core.HashOf(fmt.Sprint(t.image.Hash(), t.link.Savings)),
	}
	allOn := core.Point{Params: map[string]core.Value{}}
	for _, name := range t.names {
		values := []core.Value{{Name: linkopt.Off}, {Name: linkopt.On}}
		target.Space.Params = append(target.Space.Params, core.Param{Name: name, Values: values})
		allOn.Params[name] = values[1]
	}
	target.Space.Starts = []core.Point{allOn}
	return target
}

// metrics are those of the baseline's image with some options, whose savings were measured one by one.
func (t *optionsTarget) metrics(p core.Point) core.Metrics {
	size := t.image.Size()
	for _, name := range t.names {
		if p.Params[name].Name == linkopt.On {
			size.Text -= t.link.Savings[name]
		}
	}
	metrics := cproject.ImageMetrics(size, t.image.RAM())
	metrics["stack"] = float64(t.stack)
	return metrics
}

func (t *optionsTarget) winner(p *core.Point) winners.Winner {
	if p == nil {
		return winners.Winner{Target: optionsName, Baseline: true}
	}
	return winners.Winner{
		Target:  optionsName,
		Point:   winners.PointOf(*p, core.Point{}),
		Sources: []winners.Source{{Path: filepath.Base(t.link.Output), Link: true}},
	}
}

// describeShare says how much of the gain is from the options of a point.
func (t *optionsTarget) describeShare(p core.Point) string {
	saved := t.metrics(core.Point{})["size"] - t.metrics(p)["size"]
	return fmt.Sprintf("attune cc links with %s, which alone saves about %s.",
		strings.Join(linkopt.Flags(p.Params), " "), english.Plural(int(saved), "byte", ""))
}
