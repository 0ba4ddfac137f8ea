package core

import (
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

type (
	// Settings are the keys of one table of a problem file.
	Settings = settings.Table
	// A SettingError is a mistake in a setting. attune reports it with its line in the problem file.
	SettingError = usage.Error
)
