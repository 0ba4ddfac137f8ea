package expr

// A Type is an arithmetic type of C, on a machine whose long has 64 bits.
type Type struct {
	Name                string
	Size                int64
	IsFloat, IsUnsigned bool
}

// The types that constants and conversions have.
var (
	Int          = Type{Name: "int", Size: 4}
	Unsigned     = Type{Name: "unsigned", Size: 4, IsUnsigned: true}
	Long         = Type{Name: "long", Size: 8}
	UnsignedLong = Type{Name: "unsigned long", Size: 8, IsUnsigned: true}
	Float        = Type{Name: "float", Size: 4, IsFloat: true}
	Double       = Type{Name: "double", Size: 8, IsFloat: true}
)

// Promoted returns the type in which C computes with this one.
func (t Type) Promoted() Type {
	if t.Size < Int.Size {
		return Int
	}
	return t
}

// Common returns the type in which C computes with two.
func Common(a, b Type) Type {
	a, b = a.Promoted(), b.Promoted()
	isWider := b.Size > a.Size || b.Size == a.Size && b.IsUnsigned
	if b.IsFloat && !a.IsFloat || b.IsFloat == a.IsFloat && isWider {
		return b
	}
	return a
}

// Convert returns a value in a type.
func Convert(e *Expr, to Type) *Expr {
	if e.Type == to {
		return e
	}
	return &Expr{Op: Cast, Args: []*Expr{e}, Type: to}
}
