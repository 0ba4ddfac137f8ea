package equiv

// A halt ends one side's run before its end. It is what an executor panics with.
type halt struct {
	kind   haltKind
	reason string
	// source is the variable that may be to blame, or 0.
	source int32
	// isOfCode says that no input would get past the instruction.
	isOfCode bool
}

type haltKind uint8

const (
	// undefinedBehaviour makes an input void if the reference meets it, and is a difference if only the winner does.
	undefinedBehaviour haltKind = iota
	// tooLong is a run that has used up its steps, or its stack.
	tooLong
	// unsupported is code or an input on which the check cannot judge.
	unsupported
)

func undefined(reason string, cause value) {
	panic(&halt{kind: undefinedBehaviour, reason: reason, source: cause.source})
}

func giveUp(reason string, cause value) {
	panic(&halt{kind: unsupported, reason: reason, source: cause.source})
}

func cannotRun(reason string) { panic(&halt{kind: unsupported, reason: reason, isOfCode: true}) }

// attempt returns the halt that a function meets, or nil.
func attempt(run func()) (h *halt) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *halt:
			h = cause
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}

// needDefined returns the bits of a value that must have no undefined ones.
func needDefined(v value, use string) uint64 {
	if v.undefined != 0 {
		undefined(use, v)
	}
	return v.bits
}
