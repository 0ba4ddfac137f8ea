package app

import (
	"bytes"
	"io"
	"os"
)

// writeFile writes a whole report or none of it, and says so. It does nothing for an empty path.
func (c Console) writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	if err := writeWhole(path, write); err != nil {
		return err
	}
	c.say("Wrote %s.", path)
	return nil
}

func writeWhole(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
