// Package isl calls the integer set library without cgo. Sets and maps are written in its notation.
//
// isl answers a fault, or an end of its quota, with a null object, on which some of its functions crash. From then
// on this package gives null objects without calling it. So callers make many calls and then ask [Context.Err].
package isl

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ebitengine/purego"
)

// ErrTooHard says that a task has used up its quota.
var ErrTooHard = errors.New("it takes isl too long")

// longestTask is in the processor's time, so that a busy machine comes to the same variants.
const longestTask = 10 * time.Second

// libraryNames are those of isl 0.23 and later.
var libraryNames = []string{
	"libisl.so.23", "libisl.23.dylib", "/opt/homebrew/lib/libisl.23.dylib", "/usr/local/lib/libisl.23.dylib",
}

// A library has the functions that take or give a string, or that another goroutine calls. All others are called by name.
type library struct {
	handle           uintptr
	readSet, readMap func(ctx uintptr, text string) uintptr
	newID            func(ctx uintptr, name string, user uintptr) uintptr
	idName           func(id uintptr) string
	setAbort         func(ctx uintptr)
	lastError        func(ctx uintptr) string
}

var load = sync.OnceValues(func() (*library, error) {
	for _, name := range libraryNames {
		handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
		if err != nil {
			continue
		}
		l := &library{handle: handle}
		purego.RegisterLibFunc(&l.readSet, handle, "isl_union_set_read_from_str")
		purego.RegisterLibFunc(&l.readMap, handle, "isl_union_map_read_from_str")
		purego.RegisterLibFunc(&l.newID, handle, "isl_id_alloc")
		purego.RegisterLibFunc(&l.idName, handle, "isl_id_get_name")
		purego.RegisterLibFunc(&l.lastError, handle, "isl_ctx_last_error_msg")
		purego.RegisterLibFunc(&l.setAbort, handle, "isl_ctx_abort")
		return l, nil
	}
	return nil, errors.New("loop nests need the library isl, which comes with gcc; " +
		"install it with apt-get install libisl23, or brew install isl")
})

// A Context owns objects. One goroutine at a time may use it.
type Context struct {
	*library
	ctx       uintptr
	functions map[string]uintptr
	objects   []object
	// maps has those that have been read, by their text.
	maps map[string]uintptr
	err  error
	// alarm calls abort, which closing keeps apart from Close.
	alarm   *time.Timer
	closing sync.Mutex
	// begun is the process's time, in nanoseconds, at the start of the task.
	begun atomic.Int64
}

// An object has a kind such as "union_set", which is a part of the names of its functions.
type object struct {
	*Context
	kind    string
	pointer uintptr
}

// NewContext loads the library, if that is still to be done.
func NewContext() (*Context, error) {
	l, err := load()
	if err != nil {
		return nil, err
	}
	const continueOnError = 1
	c := &Context{library: l, functions: map[string]uintptr{}, maps: map[string]uintptr{}}
	c.ctx = c.call("ctx_alloc")
	c.setOption("on_error", continueOnError)
	c.begun.Store(int64(processTime()))
	c.alarm = time.AfterFunc(longestTask, c.abort)
	return c, nil
}

// Close frees all objects.
func (c *Context) Close() {
	c.closing.Lock()
	defer c.closing.Unlock()
	c.alarm.Stop()
	c.freeFrom(0)
	for _, pointer := range c.maps {
		c.call("union_map_free", pointer)
	}
	c.call("ctx_free", c.ctx)
	c.ctx = 0
}

// abort, once the task has had its time, sets a flag that makes isl fail at its next step. It may be called during any other call.
func (c *Context) abort() {
	c.closing.Lock()
	defer c.closing.Unlock()
	if c.ctx == 0 {
		return
	}
	if left := longestTask - (processTime() - time.Duration(c.begun.Load())); left > 0 {
		c.alarm.Reset(max(left, time.Second))
		return
	}
	c.setAbort(c.ctx)
}

func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Scope returns a function that frees the objects which are made from now on.
func (c *Context) Scope() (free func()) {
	first := len(c.objects)
	return func() { c.freeFrom(first) }
}

func (c *Context) freeFrom(first int) {
	for _, o := range c.objects[first:] {
		c.call(o.kind+"_free", o.pointer)
	}
	c.objects = c.objects[:first]
}

// Begin starts a task: it forgets any error, and allows so many of isl's steps. They are counted so that
// every machine comes to the same variants. Since some steps are very slow, a task also ends after longestTask.
func (c *Context) Begin(quota int) {
	c.begun.Store(int64(processTime()))
	c.alarm.Reset(longestTask)
	c.err = nil
	c.call("ctx_resume", c.ctx)
	c.call("ctx_reset_error", c.ctx)
	c.call("ctx_reset_operations", c.ctx)
	c.call("ctx_set_max_operations", c.ctx, uintptr(quota))
}

// Err returns the first error of the task. After one, no answer can be trusted.
func (c *Context) Err() error { return c.err }

func (c *Context) fail() {
	const abortError, quotaError = 1, 6
	if c.err != nil {
		return
	}
	// Once the quota is used up, nothing can be allocated. The last error may be only a result of that.
	probe := c.call("val_zero", c.ctx)
	c.call("val_free", probe)
	if kind := int32(c.call("ctx_last_error", c.ctx)); kind == quotaError || kind == abortError {
		c.err = ErrTooHard
	} else {
		c.err = fmt.Errorf("isl has failed: %s", c.lastError(c.ctx))
	}
}

func (c *Context) setOption(name string, value uintptr) { c.call("options_set_"+name, c.ctx, value) }

func (c *Context) call(name string, args ...uintptr) uintptr {
	if c.functions[name] == 0 {
		function, err := purego.Dlsym(c.handle, "isl_"+name)
		if err != nil {
			c.err = err
			return 0
		}
		c.functions[name] = function
	}
	result, _, _ := purego.SyscallN(c.functions[name], args...)
	return result
}

// own takes charge of a new object.
func (c *Context) own(kind string, pointer uintptr) object {
	o := object{c, kind, pointer}
	if pointer == 0 {
		c.fail()
	} else {
		c.objects = append(c.objects, o)
	}
	return o
}

// build calls a function that uses up its arguments, and gives an object of a kind.
func (c *Context) build(kind, function string, args ...uintptr) object {
	if c.err != nil {
		return object{c, kind, 0}
	}
	return c.own(kind, c.call(function, args...))
}

// copy returns a reference for a function to use up.
func (o object) copy() uintptr {
	if o.err != nil {
		return 0
	}
	return o.call(o.kind+"_copy", o.pointer)
}

// with calls one of an object's own functions that use it up, and give another of its kind.
func (o object) with(function string, args ...uintptr) object {
	return o.to(o.kind, function, args...)
}

// to is like with, for a result of another kind.
func (o object) to(kind, function string, args ...uintptr) object {
	return o.build(kind, o.kind+"_"+function, append([]uintptr{o.copy()}, args...)...)
}

// get calls one of an object's own functions that only read it.
func (o object) get(kind, function string, args ...uintptr) object {
	return o.build(kind, o.kind+"_"+function, append([]uintptr{o.pointer}, args...)...)
}

// ask is like get, for a count, a truth or a case of an enumeration.
func (o object) ask(function string) int {
	answer := -1
	if o.err == nil && o.pointer != 0 {
		answer = int(int32(o.call(o.kind+"_"+function, o.pointer)))
	}
	if answer < 0 {
		o.fail()
	}
	return answer
}
