package machine

import "testing"

func TestARMCoresAreToldApart(t *testing.T) {
	core := func(part string) string {
		return "processor\t: 0\nBogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU part\t: " + part + "\n\n"
	}
	for cpuinfo, want := range map[string]string{
		core("0xd0c") + core("0xd0c"): "0x41/0xd0c",
		core("0xd40") + core("0xd40"): "0x41/0xd40",
		core("0xd0b") + core("0xd05"): "0x41/0xd05 and 0x41/0xd0b",
	} {
		if got := coreModels(cpuinfo); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
