package host

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/protocol/wire"
)

// checkKinds refuses a space that a plugin would misread.
func checkKinds(plugin string, knows *wire.Knowledge, space core.SpaceDef) error {
	for _, p := range space.Params {
		if !p.IsPlain() && !knows.GetAllKinds() {
			const format = "%s knows only integers and names, with no scale or condition; " +
				"build it with the library of this attune, or list such values for this parameter"
			return usage.KeyErrorf("param."+p.Name, format, plugin)
		}
	}
	return nil
}
