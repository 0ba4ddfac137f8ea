package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

// ExaminationToWire takes nil too.
func ExaminationToWire(x *core.Examination) *wire.Examined {
	if x == nil {
		return &wire.Examined{}
	}
	unchecked := map[string]string{}
	for part, reason := range x.Unchecked {
		unchecked[Text(part)] = Text(reason)
	}
	faultToWire := func(f core.Fault) *wire.Fault {
		return &wire.Fault{Part: Text(f.Part), Message: Text(f.Message), Files: f.Files}
	}
	var mended *wire.Point
	if x.Mended != nil {
		mended = PointToWire(*x.Mended)
	}
	return &wire.Examined{Examination: &wire.Examination{
		Parts:              int64(x.Parts),
		PartsAsMachineCode: int64(x.PartsAsMachineCode),
		AgainstBaseline:    x.AgainstBaseline,
		Blocks:             int64(x.Blocks),
		BlocksRun:          int64(x.BlocksRun),
		BlocksRunInWhole:   int64(x.BlocksRunInWhole),
		Unchecked:          unchecked,
		Mended:             mended,
		Faults:             each(x.Faults, faultToWire),
	}}
}

func ExaminationFromWire(examined *wire.Examined) *core.Examination {
	x := examined.GetExamination()
	if x == nil {
		return nil
	}
	faultFromWire := func(f *wire.Fault) core.Fault {
		return core.Fault{Part: f.GetPart(), Message: f.GetMessage(), Files: f.GetFiles()}
	}
	var mended *core.Point
	if x.GetMended() != nil {
		mended = new(PointFromWire(x.GetMended()))
	}
	return &core.Examination{
		Parts:              int(x.GetParts()),
		PartsAsMachineCode: int(x.GetPartsAsMachineCode()),
		AgainstBaseline:    x.GetAgainstBaseline(),
		Blocks:             int(x.GetBlocks()),
		BlocksRun:          int(x.GetBlocksRun()),
		BlocksRunInWhole:   int(x.GetBlocksRunInWhole()),
		Unchecked:          x.GetUnchecked(),
		Mended:             mended,
		Faults:             each(x.GetFaults(), faultFromWire),
	}
}
