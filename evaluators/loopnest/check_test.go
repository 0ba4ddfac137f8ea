package loopnest_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/loopnest"
	"github.com/attune/attune/internal/need"
)

func TestTheCheckOnHardNests(t *testing.T) {
	need.Program(t, "cc")
	for text, want := range map[string]string{
		// The plain nest is some per cent off, and a tuned one is not.
		"void f(const float NAN[6000000], float s[1]) { for (int i = 0; i < 6000000; i++) s[0] += NAN[i] * NAN[i]; }": "",
		// Unscaled, this overflows.
		"void f(const float L[N][N], float X[N][N]) { for (int i = 0; i < N; i++) for (int k = 0; k < i; k++) for (int j = 0; j < N; j++) X[i][j] -= L[i][k] * X[k][j]; }": "",
		"void f(float x[N]) { for (int i = 1; i < N; i++) x[i] = 100 * x[i - 1]; }":                                                                                        "can be checked",
		"void f(float x[N]) { for (int i = 0; i < N; i++) x[i] *= 1; }":                                                                                                    "",
		"void f(float x[N]) { for (int i = 0; i < N; i++) x[i] += 1e50; }":                                                                                                 "can be checked",
		"void f(double A[N][N]) { for (int k = 0; k < N; k++) for (int i = k + 1; i < N; i++) for (int j = k + 1; j < N; j++) A[i][j] -= A[i][k] * A[k][j]; }":             "",
		"void f(float x[N]) { for (int i = 0; i < 1000000000; i++) for (int j = 0; j < 1000000000; j++) x[0] += 1; }":                                                      "take longer than 1m0s",
	} {
		dir := need.Files(t, map[string]string{"n.c": text})
		problem, err := problem.Parse(filepath.Join(dir, "p.toml"), []byte("objective.minimize = 'seconds'\nevaluator = { use = 'loopnest', nest = 'n.c', sizes = { N = 200 } }"))
		if err != nil {
			t.Fatal(err)
		}
		problem.Setup.Scratch = t.TempDir()
		var said bytes.Buffer
		e, err := loopnest.Open(t.Context(), problem.Setup, hclog.New(&hclog.LoggerOptions{Output: &said}))
		var description *core.Description
		if err == nil {
			description, err = e.Describe(t.Context())
		}
		if err == nil {
			_, err = e.Measure(t.Context(), core.Request{Point: description.Targets[0].Space.Starts[0]})
		}
		if err != nil {
			said.WriteString(err.Error())
		}
		if !strings.Contains(said.String(), want) || want == "" && said.Len() > 0 {
			t.Errorf("%s:\ngot %q, want %q", text, &said, want)
		}
	}
}
