package settings_test

import (
	"fmt"
	"testing"

	"github.com/attune/attune/core/settings"
)

func TestEachBoundHoldsByItself(t *testing.T) {
	var options struct {
		Lines int `json:"lines" min:"1"`
		Share int `json:"share" max:"9"`
	}
	for _, c := range []struct{ key, value, want string }{
		{"lines", "0", "t.lines: must be at least 1"},
		{"lines", "1000", "<nil>"},
		{"share", "10", "t.share: must be at most 9"},
		{"share", "-1000", "<nil>"},
	} {
		err := settings.Table{c.key: []byte(c.value)}.Decode("t", &options)
		if fmt.Sprint(err) != c.want {
			t.Errorf("%s = %s gives %v", c.key, c.value, err)
		}
	}
}
