package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// WriteNumberedCopy writes to the first of PATH.1, PATH.2 and so on that does not exist.
func WriteNumberedCopy(path string, content []byte) (string, error) {
	for n := 1; ; n++ {
		name := fmt.Sprint(path, ".", n)
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(content)
		return name, errors.Join(err, file.Close())
	}
}
