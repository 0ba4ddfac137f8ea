// Package machine describes this machine: its kind, and the limits that it puts on processes.
// A stored result is reused only where both are as they were.
package machine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"
)

// Kind describes what times depend on, beside the code. Stores keep timed trials under it.
func Kind() string { return kind() }

var kind = sync.OnceValue(func() string {
	name := cpuid.CPU.BrandName
	if runtime.GOARCH != "amd64" {
		cpuinfo, _ := os.ReadFile("/proc/cpuinfo") // On macOS, the brand name says it all.
		name = strings.TrimSpace(name + " " + coreModels(string(cpuinfo)))
	}
	c := cpuid.CPU.Cache
	return fmt.Sprintf("%s %s, %d processors, caches of %d, %d and %d KiB",
		runtime.GOARCH, name, runtime.NumCPU(), c.L1D>>10, c.L2>>10, c.L3>>10)
})

// coreModels names the cores that /proc/cpuinfo lists. An ARM processor has no brand name, and
// may have cores of several models.
func coreModels(cpuinfo string) string {
	keys := []string{"CPU implementer", "CPU part", "CPU variant", "CPU revision", "model name", "uarch", "cpu"}
	var models []string
	for processor := range strings.SplitSeq(cpuinfo, "\n\n") {
		var values []string
		for line := range strings.Lines(processor) {
			key, value, _ := strings.Cut(line, ":")
			if slices.Contains(keys, strings.TrimSpace(key)) {
				values = append(values, strings.TrimSpace(value))
			}
		}
		if values != nil {
			models = append(models, strings.Join(values, "/"))
		}
	}
	slices.Sort(models)
	return strings.Join(slices.Compact(models), " and ")
}
