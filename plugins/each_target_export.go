package plugins

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/makefile"
)

var unsafeInFolder = regexp.MustCompile(`\W`)

// Export gives each target that has an export a folder, named after it.
func (s *multiTarget) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	all := &core.Export{Files: map[string][]byte{}, Command: []string{"make", "-C"}}
	var (
		folders []string
		rules   []byte
	)
	for _, choice := range choices {
		export, err := s.member(choice.Target).export(ctx, choice)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		if err != nil {
			return nil, err
		}
		folder := unsafeInFolder.ReplaceAllString(choice.Target, "_")
		for slices.Contains(folders, folder) || folder == makefile.Name {
			folder += "_"
		}
		folders = append(folders, folder)
		for name, content := range export.Files {
			all.Files[folder+"/"+name] = content
		}
		rules = fmt.Appendf(rules, "%s:\n", folder)
		if name := export.Makefile(); name != "" {
			rules = fmt.Appendf(rules, "\t$(MAKE) -f %s -C $@\n", name)
		}
	}
	if folders == nil {
		return nil, errors.ErrUnsupported
	}
	// The empty rule keeps a built-in one from remaking this file. A plugin's own Makefile may need the others.
	const layout = "# Written by attune.\n.PHONY: all-targets %s\nall-targets: %[1]s\n%sMakefile: ;\n"
	all.Files[makefile.Name] = fmt.Appendf(nil, layout, strings.Join(folders, " "), rules)
	return all, nil
}

func (m member) export(ctx context.Context, choice core.Choice) (*core.Export, error) {
	if exporter, ok := m.Evaluator.(core.Exporter); ok {
		return exporter.Export(ctx, []core.Choice{choice})
	}
	return nil, errors.ErrUnsupported
}

func (s *multiTarget) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	for _, choice := range choices {
		exporter, ok := s.member(choice.Target).Evaluator.(core.Exporter)
		if !ok {
			return nil, errors.ErrUnsupported
		}
		metrics, err := exporter.Rebuild(ctx, []core.Choice{choice})
		if err != nil {
			return nil, err
		}
		all = append(all, metrics...)
	}
	return all, nil
}
