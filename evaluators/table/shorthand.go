package table

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/paths"
)

// usualDirections has the objectives that Kernel Tuner knows without being told.
var usualDirections = map[string]string{
	"time": "minimize", "energy": "minimize", "cost": "minimize", "loss": "minimize",
	"fitness": "maximize", "GFLOP/s": "maximize", "TFLOP/s": "maximize", "GB/s": "maximize", "TB/s": "maximize",
	"GFLOPS/W": "maximize", "TFLOPS/W": "maximize", "GFLOP/J": "maximize", "TFLOP/J": "maximize",
}

// shorthand makes the problem of a file in one of the field's formats. The words after "--"
// may choose its objective, and a T1 file that narrows it.
func shorthand(files, words []string) (map[string]any, error) {
	if !paths.IsFile(files[0]) || filepath.Base(files[0]) == "compile_commands.json" {
		return nil, nil
	}
	file := filepath.Clean(files[0])
	isJSON, err := holdsJSONObject(file)
	if err != nil && strings.HasSuffix(strings.ToLower(file), ".json.gz") {
		return nil, usage.Errorf("%s: %v", file, err)
	}
	if !isJSON {
		return nil, nil
	}
	if len(files) > 1 {
		return nil, usage.Errorf("name one file of measurements; a T1 file narrows it as in: RESULTS.json -- space=T1.json")
	}
	chosen, err := readWords(words)
	if err != nil {
		return nil, err
	}
	d, err := readDocument(file, true)
	if err != nil {
		return nil, usage.Errorf("%s: %v", file, err)
	}
	if d.format == t1Format {
		chosen = map[string]string{"space": file, "minimize": "time"}
	}
	objective, err := d.chooseObjective(chosen)
	if err != nil {
		return nil, usage.Errorf("%s: %v", file, err)
	}
	tables := map[string]any{"evaluator": map[string]any{"use": "table", "file": file}, "objective": objective}
	if chosen["space"] != "" {
		tables["space"] = map[string]any{"from": chosen["space"]}
	}
	return tables, nil
}

func readWords(words []string) (map[string]string, error) {
	chosen := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		key = strings.TrimLeft(key, "-")
		if !slices.Contains([]string{"minimize", "maximize", "space"}, key) || value == "" {
			return nil, usage.Errorf("%s: after --, a file of measurements takes minimize=METRIC, maximize=METRIC "+
				"and space=T1.json; attune's own flags go before it", word)
		}
		chosen[key] = value
	}
	return chosen, nil
}

// chooseObjective returns the table [objective]: the user's choice, or else the file's own.
func (d *document) chooseObjective(chosen map[string]string) (map[string]any, error) {
	objective := map[string]any{}
	for _, direction := range []string{"minimize", "maximize"} {
		if chosen[direction] != "" {
			objective[direction] = chosen[direction]
		}
	}
	if len(objective) > 0 {
		return objective, nil
	}
	if len(d.metricNames) == 0 {
		return nil, fmt.Errorf("has no measurement in any of its %d configurations", d.configurations)
	}
	var why string
	switch len(d.objectives) {
	case 0:
		why = "names no objective"
	case 1:
		name := d.objectives[0]
		direction := cmp.Or(d.directions[name], usualDirections[name])
		if direction == "minimize" || direction == "maximize" {
			return map[string]any{direction: name}, nil
		}
		why = "does not say whether more or less of its objective " + name + " is better"
	default:
		why = "has several objectives (" + strings.Join(d.objectives, ", ") + ")"
	}
	return nil, fmt.Errorf("%s. Its metrics are %s. To choose, end the command with -- minimize=METRIC or -- maximize=METRIC",
		why, strings.Join(d.metricNames, ", "))
}
