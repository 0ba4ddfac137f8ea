package difftest

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// declarations are what the reference's debug information says of its symbols.
type declarations struct {
	// functions has nil for a name that two have with different types.
	functions map[string]*dwarf.FuncType
	// imports has the variables that other objects define, in order.
	imports []variable
	// ending has the functions at whose calls a run ends: those that never return, and those whose
	// results the compiler may foresee, and whose calls it may move or drop.
	ending map[string]bool
	// defined is as in [Objects].
	defined []string
}

type variable struct {
	name    string
	address uint64
	dwarf.Type
}

func readDeclarations(objects Objects) (*declarations, error) {
	file, err := elf.NewFile(bytes.NewReader(objects.Reference))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	var undefined []string
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_TLS {
			return nil, errors.New("it has variables that are local to a thread")
		}
		if s.Section == elf.SHN_UNDEF && s.Name != "" {
			undefined = append(undefined, s.Name)
		}
	}
	data, err := file.DWARF()
	if err != nil {
		return nil, err
	}
	d := &declarations{functions: map[string]*dwarf.FuncType{}, ending: map[string]bool{}, defined: objects.Defined}
	variables, err := d.read(data)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(variables, func(name string, _ dwarf.Type) bool { return !slices.Contains(undefined, name) })
	d.placeImports(variables)
	builtins, err := objects.Builtins(undefined)
	for _, name := range undefined {
		d.ending[name] = d.ending[name] || strings.HasPrefix(name, "__") || slices.Contains(builtins, name)
	}
	return d, err
}

// mayBeInlined reports whether a build may have the code of a function that another calls outside.
func (d *declarations) mayBeInlined(function string) bool {
	isOfCPlusPlus := strings.HasPrefix(function, "_Z")
	return isOfCPlusPlus || slices.Contains(d.defined, function)
}

// read notes the functions, and returns the variables that are declared extern.
func (d *declarations) read(data *dwarf.Data) (map[string]dwarf.Type, error) {
	variables := map[string]dwarf.Type{}
	for reader := data.Reader(); ; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return variables, err
		}
		name, hasLinkageName := entry.Val(dwarf.AttrLinkageName).(string)
		if !hasLinkageName {
			name, _ = entry.Val(dwarf.AttrName).(string)
		}
		switch {
		case name == "":
		case entry.Tag == dwarf.TagVariable && entry.Val(dwarf.AttrExternal) == true:
			variables[name] = typeOf(data, originOf(data, entry))
		case entry.Tag == dwarf.TagSubprogram:
			d.addFunction(name, signatureOf(data, originOf(data, entry)))
			d.ending[name] = d.ending[name] || entry.Val(dwarf.AttrNoreturn) == true
		}
	}
}

// originOf returns the entry that has the types of a definition or of a copy.
func originOf(data *dwarf.Data, entry *dwarf.Entry) *dwarf.Entry {
	for _, attribute := range []dwarf.Attr{dwarf.AttrAbstractOrigin, dwarf.AttrSpecification} {
		if offset, hasIt := entry.Val(attribute).(dwarf.Offset); hasIt {
			reader := data.Reader()
			reader.Seek(offset)
			if origin, _ := reader.Next(); origin != nil {
				entry = origin
			}
		}
	}
	return entry
}

func (d *declarations) addFunction(name string, signature *dwarf.FuncType) {
	known, isKnown := d.functions[name]
	if isKnown && fmt.Sprint(known) != fmt.Sprint(signature) {
		signature = nil
	}
	d.functions[name] = signature
}

// placeImports gives them addresses, which are the same in every build.
func (d *declarations) placeImports(variables map[string]dwarf.Type) {
	next := importsSpan.Start
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		room := roomFor(variables[name])
		if importsSpan.Holds(next, room) {
			d.imports = append(d.imports, variable{name, next, variables[name]})
			next += room
		}
	}
}

// typeOf returns an unsupported type for one that cannot be read.
func typeOf(data *dwarf.Data, entry *dwarf.Entry) dwarf.Type {
	offset, hasType := entry.Val(dwarf.AttrType).(dwarf.Offset)
	if !hasType {
		return &dwarf.VoidType{}
	}
	t, err := data.Type(offset)
	if err != nil {
		return &dwarf.UnsupportedType{}
	}
	return t
}

func signatureOf(data *dwarf.Data, function *dwarf.Entry) *dwarf.FuncType {
	signature := &dwarf.FuncType{ReturnType: typeOf(data, function)}
	reader := data.Reader()
	reader.Seek(function.Offset)
	_, _ = reader.Next() // That is the function again.
	for function.Children {
		child, err := reader.Next()
		if err != nil || child == nil || child.Tag == 0 {
			break
		}
		switch child.Tag {
		case dwarf.TagFormalParameter:
			signature.ParamType = append(signature.ParamType, typeOf(data, child))
		case dwarf.TagUnspecifiedParameters:
			signature.ParamType = append(signature.ParamType, &dwarf.DotDotDotType{})
		}
		reader.SkipChildren()
	}
	return signature
}

// plain returns a type without its other names and its qualifiers, and whether one of those is const.
func plain(t dwarf.Type) (_ dwarf.Type, isConst bool) {
	for {
		switch named := t.(type) {
		case *dwarf.TypedefType:
			t = named.Type
		case *dwarf.QualType:
			isConst = isConst || named.Qual == "const"
			t = named.Type
		default:
			return t, isConst
		}
	}
}

// A number is a type that goes in registers.
type number struct {
	dwarf.Type
	size    uint64
	isFloat bool
}

// asNumber gives void the size 0. It is false of a struct, and of anything else that needs more than eight bytes.
func asNumber(t dwarf.Type) (n number, isNumber bool) {
	n.Type, _ = plain(t)
	switch t := n.Type.(type) {
	case nil, *dwarf.VoidType:
		return n, true
	case *dwarf.FloatType:
		n.isFloat = true
	case *dwarf.UnsupportedType:
		if t.Tag != dwarf.TagReferenceType && t.Tag != dwarf.TagRvalueReferenceType {
			return n, false
		}
	case *dwarf.IntType, *dwarf.UintType, *dwarf.CharType, *dwarf.UcharType, *dwarf.BoolType, *dwarf.EnumType, *dwarf.PtrType:
	default:
		return n, false
	}
	n.size = uint64(n.Size())
	return n, 0 < n.size && n.size <= 8
}

// A signature is that of a function which takes and returns only numbers.
type signature struct {
	parameters []number
	result     number
	isVariadic bool
}

// asSignature returns nil for any other.
func asSignature(f *dwarf.FuncType) *signature {
	if f == nil {
		return nil
	}
	result, isNumber := asNumber(f.ReturnType)
	if !isNumber {
		return nil
	}
	s := &signature{result: result}
	for _, t := range f.ParamType {
		parameter, isNumber := asNumber(t)
		_, s.isVariadic = t.(*dwarf.DotDotDotType)
		switch {
		case isNumber && parameter.size > 0:
			s.parameters = append(s.parameters, parameter)
		case !s.isVariadic:
			return nil
		}
	}
	return s
}
