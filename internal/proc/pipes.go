package proc

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// outputPipes copy a program's output to writers that are no files. Package exec would do so too,
// but its Wait then includes the wait for the output, which must not count as the program's time.
type outputPipes struct {
	readEnds, writeEnds []*os.File
	copying             sync.WaitGroup
}

// A new buffer for each pipe would be more garbage than all else that a trial makes.
var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// connect replaces the command's writers with pipes that lead to them.
func (o *outputPipes) connect(cmd *exec.Cmd) (err error) {
	combined := cmd.Stdout == cmd.Stderr
	cmd.Stdout, err = o.pipeTo(cmd.Stdout)
	if err != nil {
		return err
	}
	if combined {
		cmd.Stderr = cmd.Stdout
		return nil
	}
	cmd.Stderr, err = o.pipeTo(cmd.Stderr)
	return err
}

func (o *outputPipes) pipeTo(w io.Writer) (io.Writer, error) {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w, nil
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.readEnds = append(o.readEnds, readEnd)
	o.writeEnds = append(o.writeEnds, writeEnd)
	o.copying.Go(func() {
		defer readEnd.Close()
		buffer := copyBuffers.Get().(*[32 << 10]byte)
		defer copyBuffers.Put(buffer)
		// The struct hides the file's WriteTo, which would make a buffer of its own.
		_, _ = io.CopyBuffer(w, struct{ io.Reader }{readEnd}, buffer[:]) // It fails only at the deadline.
	})
	return writeEnd, nil
}

// drain waits until all output has been copied, but no longer than limit, unless that is 0.
func (o *outputPipes) drain(limit time.Duration) {
	for _, end := range o.writeEnds {
		_ = end.Close() // Nothing was written to it here.
	}
	if limit > 0 {
		for _, end := range o.readEnds {
			_ = end.SetReadDeadline(time.Now().Add(limit)) // It fails only if the copy is done.
		}
	}
	o.copying.Wait()
}
