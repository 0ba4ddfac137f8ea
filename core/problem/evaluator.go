package problem

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

const minMemory = 200_000_000

// decodeEvaluator reads the keys of [evaluator] that are the host's. The evaluator reads the others.
func (p *Problem) decodeEvaluator(table settings.Table) error {
	keys := eval.HostSettings{Timeout: "60s", Memory: "1GB"}
	if err := p.decodeHostSettings("evaluator", table, &keys); err != nil {
		return err
	}
	if keys.Use == "" {
		return missingUse(table)
	}
	dir, err := filepath.Abs(filepath.Dir(p.path))
	if err != nil {
		return err
	}
	p.Use = keys.Use
	p.Setup.Settings = table
	p.Setup.Dir = dir
	return nil
}

// decodeHostSettings fills keys, and raises the setup's limits to theirs.
func (p *Problem) decodeHostSettings(place string, table settings.Table, keys *eval.HostSettings) error {
	own, _ := table.Split("use", "timeout", "memory")
	if err := own.Decode(place, keys); err != nil {
		return err
	}
	timeout, err := time.ParseDuration(strings.ReplaceAll(keys.Timeout, " ", ""))
	if err != nil || timeout <= 0 {
		return usage.KeyErrorf(place+".timeout", `must be a time such as "10s" or "2m", not %q`, keys.Timeout)
	}
	memory, err := humanize.ParseBytes(keys.Memory)
	if err != nil || int64(memory) < minMemory {
		const format = `must be a size of at least "200MB", such as "2GB", not %q`
		return usage.KeyErrorf(place+".memory", format, keys.Memory)
	}
	p.Setup.Timeout = max(p.Setup.Timeout, timeout)
	p.Setup.Memory = max(p.Setup.Memory, int64(memory))
	return nil
}

// missingUse blames a key that looks like "use", if there is one.
func missingUse(table settings.Table) error {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if usage.Distance(key, "use") <= 2 && !strings.EqualFold(key, "use") {
			return usage.KeyErrorf("evaluator."+key, "unknown key%s", usage.Suggest(key, []string{"use"}))
		}
	}
	const message = `needs the key use, as in: use = "NAME"; 'attune evaluators' lists the names`
	return usage.KeyErrorf("evaluator", message)
}
