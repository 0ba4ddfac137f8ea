package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func ImageToWire(image *core.Image) *wire.LinkedImage {
	return &wire.LinkedImage{
		Name:      Text(image.Name),
		Metrics:   MetricsToWire(image.Metrics),
		Hash:      image.Hash[:],
		Functions: image.Functions,
		Checked:   image.Checked,
		Notes:     each(image.Notes, Text),
	}
}

func ImageFromWire(image *wire.LinkedImage) *core.Image {
	return &core.Image{
		Name:      image.GetName(),
		Metrics:   MetricsFromWire(image.GetMetrics()),
		Hash:      hashFromWire(image.GetHash()),
		Functions: image.GetFunctions(),
		Checked:   image.GetChecked(),
		Notes:     image.GetNotes(),
	}
}
