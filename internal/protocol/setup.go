package protocol

import (
	"encoding/json"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func SetupToWire(s core.Setup) (*wire.Setup, error) {
	settings, err := json.Marshal(s.Settings)
	if err != nil {
		return nil, err
	}
	out := &wire.Setup{
		Dir:                s.Dir,
		Settings:           string(settings),
		Scratch:            s.Scratch,
		Space:              SpaceToWire(s.Space),
		Needs:              s.Needs,
		TimeoutNanoseconds: int64(s.Timeout),
		MemoryBytes:        s.Memory,
	}
	for _, t := range s.Targets {
		settings, err := json.Marshal(t.Settings)
		if err != nil {
			return nil, err
		}
		out.Targets = append(out.Targets, &wire.TargetSetup{Name: t.Name, Settings: string(settings)})
	}
	return out, nil
}

func SetupFromWire(s *wire.Setup) (core.Setup, error) {
	out := core.Setup{
		Dir:     s.GetDir(),
		Scratch: s.GetScratch(),
		Space:   SpaceFromWire(s.GetSpace()),
		Needs:   s.GetNeeds(),
		Timeout: time.Duration(s.GetTimeoutNanoseconds()),
		Memory:  s.GetMemoryBytes(),
	}
	if err := json.Unmarshal([]byte(s.GetSettings()), &out.Settings); err != nil {
		return core.Setup{}, err
	}
	for _, t := range s.GetTargets() {
		target := core.TargetSetup{Name: t.GetName()}
		if err := json.Unmarshal([]byte(t.GetSettings()), &target.Settings); err != nil {
			return core.Setup{}, err
		}
		out.Targets = append(out.Targets, target)
	}
	return out, nil
}
