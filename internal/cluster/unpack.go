package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

func (c *connection) fetchBundle(ctx context.Context, hash string) (*bundle, error) {
	objects, err := c.objects(ctx)
	if err != nil {
		return nil, err
	}
	encoded, err := c.get(ctx, objects, hash)
	if err != nil {
		return nil, err
	}
	b := &bundle{}
	if err := decoder.Unmarshal(encoded, b); err != nil {
		return nil, err
	}
	return b, nil
}

// fetchFiles returns the contents of a bundle's files, by hash.
func (c *connection) fetchFiles(ctx context.Context, b *bundle) (map[string][]byte, error) {
	objects, err := c.objects(ctx)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(piecesAtOnce)
	for _, f := range b.Files {
		if contents[f.Hash] != nil {
			continue
		}
		if f.Size < 0 || f.Size > maxBundleSize || len(b.Pieces[f.Hash]) != (f.Size+pieceSize-1)/pieceSize {
			return nil, errors.Join(errors.New("the run's list of files is damaged"), group.Wait())
		}
		content := make([]byte, f.Size)
		contents[f.Hash] = content
		for i, hash := range b.Pieces[f.Hash] {
			group.Go(func() error {
				piece, err := c.get(ctx, objects, hash)
				copy(content[i*pieceSize:], piece)
				return err
			})
		}
	}
	return contents, group.Wait()
}

// unpack writes the files into dir, and nowhere else whatever their names.
func (b *bundle) unpack(dir string, contents map[string][]byte) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	if !filepath.IsAbs(b.Setup.Dir) || b.Setup.Dir != filepath.Clean(b.Setup.Dir) {
		return fmt.Errorf("the problem's folder %q is no plain path", b.Setup.Dir)
	}
	for _, place := range append(b.Folders, mirrorDir+b.Setup.Dir) {
		if err := root.MkdirAll(place, 0o777); err != nil {
			return err
		}
	}
	for place, f := range b.Files {
		if err := f.write(root, place, contents[f.Hash]); err != nil {
			return fmt.Errorf("cannot keep a file of the run: %w", err)
		}
	}
	return nil
}

func (f file) write(root *os.Root, place string, content []byte) error {
	mode := os.FileMode(0o666)
	if f.Executable {
		mode = 0o777
	}
	if err := root.MkdirAll(filepath.Dir(place), 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(place, content, mode); err != nil {
		return err
	}
	return root.Chtimes(place, time.Time{}, time.Unix(0, f.Modified))
}
