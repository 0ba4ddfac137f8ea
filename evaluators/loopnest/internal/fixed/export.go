package fixed

import (
	"context"
	"fmt"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
	"github.com/attune/attune/internal/makefile"
)

// Export gives a C file that needs no other, its header, and a Makefile.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	n, point := e.model.Nest, choices[0].Point
	var arrays []string
	for _, a := range n.Params {
		if a.Dims != nil {
			arrays = append(arrays, a.Name+strings.ReplaceAll(fmt.Sprint(a.Dims), " ", "]["))
		}
	}
	how := "This is the plain nest, which nothing beat."
	if point != nil {
		how = "Tuned with " + toolchain.DescribePoint(*point) + "."
	}
	about := fmt.Sprintf("/* Written by attune.\n   The arrays are %s, row by row. "+
		"They may have any alignment, and must not overlap.\n", strings.Join(arrays, ", "))
	guard := strings.ToUpper(n.Name) + "_H"
	compiler := makefile.Quote(append([]string{e.CC}, e.CFlags...)...)
	rules := fmt.Appendf(nil, "# Written by attune.\n%s.o: %[1]s.c\n\t%s -c %[1]s.c\n", n.Name, compiler)
	const headerLayout = "%s*/\n#ifndef %s\n#define %[2]s\n\n#ifdef __cplusplus\nextern \"C\"\n#endif\n%s;\n\n#endif\n"
	return &core.Export{Command: []string{"make", "-C"}, Files: map[string][]byte{
		n.Name + ".c": fmt.Appendf(nil, "%s   %s */\n%s", about, how, e.source(point)),
		n.Name + ".h": fmt.Appendf(nil, headerLayout, about, guard, emit.Signature(n, n.Name, "")),
		makefile.Name: makefile.Finish(rules, []string{n.Name + ".o"}),
	}}, nil
}

// Rebuild checks the very file that is exported. Its time is the race's to tell.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	export, err := e.Export(ctx, choices)
	if err != nil {
		return nil, err
	}
	program, err := e.link(ctx, string(export.Files[e.model.Name+".c"]), true)
	if err == nil {
		_, err = e.Run(ctx, core.CauseOutput, "", program, "check", e.Scratch("reference"))
	}
	return []core.Metrics{{}}, err
}
