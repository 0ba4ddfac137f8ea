package space_test

import (
	"fmt"
	"log"

	"github.com/attune/attune/core/space"
)

func Example() {
	tiles, err := space.New(space.SpaceDef{
		Params: []space.Param{
			{Name: "rows", Range: &space.Range{Min: 1, Max: 8}},
			{Name: "columns", Range: &space.Range{Min: 1, Max: 8}},
		},
		Constraints: []string{"rows * columns <= 8"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tiles.Size())
	// Output: 20 true
}
