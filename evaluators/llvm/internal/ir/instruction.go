package ir

// An Op is an instruction's operation.
type Op uint8

// The operations. Their operands are in the order of the IR's text, unless a comment says otherwise.
const (
	Add Op = iota
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor

	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg

	Trunc
	ZExt // Also between integers and pointers, where it may shorten too.
	SExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	FPResize
	BitCast

	ICmp
	FCmp
	Select
	Freeze
	Copy
	GetElementPtr // Its operands are the base, and the indices that are not constant.
	ExtractValue
	InsertValue
	ExtractElement
	InsertElement
	ShuffleVector

	Phi
	Alloca
	Load
	Store
	AtomicRMW
	CmpXchg
	Fence
	LandingPad // Its operands are the types that it catches.
	Call       // The callee is its last operand.

	Invoke
	Ret
	Br
	Switch // The cases follow the condition, and their blocks follow the default's.
	IndirectBr
	Resume
	Unreachable
)

var ops = map[string]Op{
	"add": Add, "sub": Sub, "mul": Mul, "udiv": UDiv, "sdiv": SDiv, "urem": URem, "srem": SRem,
	"shl": Shl, "lshr": LShr, "ashr": AShr, "and": And, "or": Or, "xor": Xor,
	"fadd": FAdd, "fsub": FSub, "fmul": FMul, "fdiv": FDiv, "frem": FRem, "fneg": FNeg,
	"trunc": Trunc, "zext": ZExt, "ptrtoint": ZExt, "ptrtoaddr": ZExt, "inttoptr": ZExt, "addrspacecast": ZExt,
	"sext": SExt, "fptoui": FPToUI, "fptosi": FPToSI, "uitofp": UIToFP, "sitofp": SIToFP,
	"fpext": FPResize, "fptrunc": FPResize, "bitcast": BitCast,
	"icmp": ICmp, "fcmp": FCmp, "select": Select, "freeze": Freeze, "getelementptr": GetElementPtr,
	"extractvalue": ExtractValue, "insertvalue": InsertValue, "extractelement": ExtractElement,
	"insertelement": InsertElement, "shufflevector": ShuffleVector,
	"phi": Phi, "alloca": Alloca, "load": Load, "store": Store, "atomicrmw": AtomicRMW, "cmpxchg": CmpXchg,
	"fence": Fence, "landingpad": LandingPad, "call": Call, "invoke": Invoke,
	"ret": Ret, "br": Br, "switch": Switch, "indirectbr": IndirectBr, "resume": Resume, "unreachable": Unreachable,
}

func (op Op) endsBlock() bool { return op >= Invoke }

// An Instruction is one of a function, or the expression of a constant.
type Instruction struct {
	// ID is unique in its function.
	ID    int
	Op    Op
	Flags Flags
	// Type is that of the result, and Result its first register.
	Type     *Type
	Result   int
	Operands []Operand
	// Blocks are those that it may go to or, for a phi, come from.
	Blocks []*Block

	// Predicate has the relations for which a comparison is true.
	Predicate Relations
	IsSigned  bool
	// Content is what an alloca makes room for.
	Content *Type
	// Offset is the constant part of an address, or the first lane of a member. Scales multiply the other indices.
	Offset uint64
	Scales []uint64

	Align uint64
	Tag   Tag
	// Ordering is that of an atomic access, and Operation what an atomicrmw does.
	Ordering, Operation string
	// Promises is what is known of the result.
	Promises Attributes
	Call     *CallSite
	Text     string
}

// An Operand is a constant, or else in registers.
type Operand struct {
	Type     *Type
	Register int
	Constant *Constant
}

// A CallSite is what is known of a call. Its attributes include those of a callee that it names.
type CallSite struct {
	Signature
	// Callee is nil for a call through a pointer, and for inline assembly.
	Callee *Function
	// Assembly is the text and the constraints of that.
	Assembly string
}

// Relations is a set of the ways in which two values may compare.
type Relations uint8

// The relations.
const (
	Equal Relations = 1 << iota
	Greater
	Less
	Unordered
)

var relations = map[string]Relations{
	"eq": Equal, "ne": Greater | Less, "gt": Greater, "ge": Greater | Equal, "lt": Less, "le": Less | Equal,
}

func (in *Instruction) setPredicate(word string) {
	switch word {
	case "true":
		in.Predicate = Equal | Greater | Less | Unordered
	case "ord":
		in.Predicate = Equal | Greater | Less
	case "eq", "ne":
		in.Predicate = relations[word]
	default:
		in.Predicate = relations[word[1:]]
		in.IsSigned = word[0] == 's'
		if in.Op == FCmp && word[0] == 'u' {
			in.Predicate |= Unordered
		}
	}
}
