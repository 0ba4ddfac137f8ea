package capi

import "github.com/ebitengine/purego"

// keepFreedMemory tells glibc's allocator to use one heap, and to hold on to some of what is freed.
// Each module frees all that it took, and the next would fault the same pages in again.
func (l *Library) keepFreedMemory() {
	const (
		trimThreshold, topPad, mmapThreshold, arenaMax = -1, -2, -3, -8
		megabyte                                       = 1 << 20
	)
	symbol, err := purego.Dlsym(l.handle, "mallopt")
	if err != nil {
		return // This is another C library.
	}
	var mallopt func(parameter, value int32) int32
	purego.RegisterFunc(&mallopt, symbol)
	mallopt(arenaMax, 1)
	mallopt(topPad, 4*megabyte)
	mallopt(mmapThreshold, 16*megabyte)
	mallopt(trimThreshold, 32*megabyte)
}
