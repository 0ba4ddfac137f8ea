package settings_test

import (
	"fmt"

	"github.com/attune/attune/core/settings"
)

func ExampleTable_Decode() {
	var options struct {
		Rate float64 `json:"rate" min:"0" max:"1"`
	}
	err := settings.Table{"Rate": []byte("0.5")}.Decode("strategy.mine", &options)
	fmt.Println(options.Rate, err)
	fmt.Println(settings.Table{"rate": []byte("2")}.Decode("strategy.mine", &options))
	// Output:
	// 0.5 <nil>
	// strategy.mine.rate: must be from 0 to 1
}
