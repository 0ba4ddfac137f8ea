package arm_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/internal/armtest"
	"github.com/attune/attune/internal/need"
)

func TestSpecialRegistersAndCallsAgreeWithQEMU(t *testing.T) {
	program := filepath.Join(t.TempDir(), "p")
	need.Output(t, "", armtest.GCC, "-mcpu=cortex-m4", "-O2", "--specs=rdimon.specs",
		"-Wl,--section-start=.vectors=0", "testdata/system.c", "-o", program)
	want := need.Output(t, "", "timeout", "60", need.Program(t, "qemu-system-arm"), "-machine", "mps2-an386",
		"-display", "none", "-nic", "none", "-semihosting-config", "enable=on,userspace=on", "-kernel", program)
	var got strings.Builder
	if _, err := load(t, program, arm.Options{}).Run(t.Context(), arm.Input{Stdout: &got}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" || want == "" {
		t.Errorf("qemu (-) and the simulator (+) differ:\n%s", diff)
	}
}
