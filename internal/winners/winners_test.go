package winners_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/winners"
)

func TestAPointComesBackAsItWas(t *testing.T) {
	value := rapid.OneOf(rapid.Just(core.NoText),
		rapid.Map(rapid.Int64(), func(x int64) core.Value { return core.Value{Int: x} }),
		rapid.Map(rapid.StringN(1, 9, -1), func(name string) core.Value { return core.Value{Name: name} }))
	rapid.Check(t, func(r *rapid.T) {
		words := rapid.SliceOf(rapid.String())
		p := core.Point{Sequence: words.Draw(r, "sequence"), Parts: rapid.MapOf(rapid.String(), words).Draw(r, "parts"), Params: rapid.MapOf(rapid.String(), value).Draw(r, "params")}
		text, err := (&winners.File{Shared: []winners.Shared{{Point: winners.PointOf(p, core.Point{})}}}).Text()
		if err != nil {
			r.Fatal(err)
		}
		file, err := winners.Parse("w", []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")))
		if err != nil || file.Global().Core().Hash() != p.Hash() {
			r.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"format = 3": "needs a newer attune", "": "is no winners file",
		"format = 1\n<<<<<<< HEAD":             "w:2: a merge has left a conflict",
		"format = 2\r\n\r\n=======\r\n[end]":   "w:3: a merge has left a conflict",
		"format = 2\n[[winner]]\ntarget = 'a'": "w:3: the file has been cut short",
	} {
		if _, err := winners.Parse("w", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAFileThatIsCutAnywhereIsRefusedWithItsLine(t *testing.T) {
	functions := map[string]winners.Function{"f": {Code: "1", Phases: []string{"sroa", "gvn"}}, "g": {Code: "2", Inlined: true}}
	file := &winners.File{Winners: []winners.Winner{{Target: "a.c", Sources: []winners.Source{{Path: "a.c", Functions: functions}}}}}
	text, err := file.Text()
	if err != nil {
		t.Fatal(err)
	}
	hasLine := regexp.MustCompile(`^w:\d+: `)
	for length := range len(bytes.TrimSpace(text)) {
		if _, err := winners.Parse("w", text[:length]); err == nil || !hasLine.MatchString(err.Error()) {
			t.Errorf("got %v for\n%s", err, text[:length])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("format = 1\n[[shared]]\nsequence = ['a']\nparams = {x = 1, y = 'z'}\nparts.f = ['b']"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := winners.Parse("w", text); err == nil && file.Global() != nil && len(file.Global().Core().Params) != len(file.Global().Params) {
			t.Error("a parameter was lost")
		}
	})
}
