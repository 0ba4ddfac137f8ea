package codegen_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A drawer writes a random region over the arrays of signature. Each counter stays within 1 and its size, n or m.
type drawer struct {
	*rand.Rand
	isFloat    bool
	counters   []counter
	statements int
}

type counter struct{ name, size string }

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawer) block(depth int) (text string) {
	for range 1 + d.IntN(3) {
		switch roll := d.IntN(10); {
		case d.statements >= 5:
		case depth < 3 && (depth == 0 || roll < 6-depth):
			text += d.loop(func() string { return d.block(depth + 1) })
		case depth < 3 && roll == 6:
			d.statements += 2
			sum := d.loop(func() string { return "t += " + d.element() + " * " + d.element() + ";\n" })
			text += "t = 0;\n" + sum + d.element() + " = t / 64;\n"
		case roll == 7:
			text += fmt.Sprintf("if (%s) %s else %s", d.condition(), d.statement(), pick(d, ";\n", d.statement()))
		default:
			text += d.statement()
		}
	}
	return text
}

func (d *drawer) loop(body func() string) string {
	c := counter{string(rune('i' + len(d.counters))), pick(d, "n", "n", "m")}
	low, high := "1", c.size
	if at := slices.IndexFunc(d.counters, func(outer counter) bool { return outer.size == c.size }); at >= 0 && d.IntN(2) == 0 {
		outer := d.counters[at].name
		bounds := pick(d, [2]string{outer, high}, [2]string{outer + " + 1", high}, [2]string{low, outer}, [2]string{low, outer + " - 1"},
			[2]string{low, c.size + " - " + outer}, [2]string{"MAX(1, " + outer + " - 3)", "MIN(" + high + ", " + outer + " + 2)"})
		low, high = bounds[0], bounds[1]
	}
	const up, down = "for (int %[1]s = %[2]s; %[1]s <= %[3]s; %[1]s++)", "for (int %[1]s = %[3]s; %[1]s >= %[2]s; %[1]s--)"
	header := fmt.Sprintf(pick(d, up, up, up, up, up, up, down, "for (long %[1]s = %[2]s; %[1]s < %[3]s + 1; %[1]s += 3)"), c.name, low, high)
	d.counters = append(d.counters, c)
	defer func() { d.counters = d.counters[:len(d.counters)-1] }()
	return header + " {\n" + body() + "}\n"
}

func (d *drawer) condition() string {
	a, b := pick(d, d.counters...), pick(d, d.counters...)
	return pick(d, a.name+" < "+b.name+" + 2", a.name+" != 3", a.name+" % 2 == 0", a.name+" + "+b.name+" > "+a.size+" || "+b.name+" == 1")
}

func (d *drawer) subscript(c counter) string {
	return pick(d, c.name, c.name, c.name, c.name, c.name, c.name, c.name+" - 1", c.name+" + 1", c.size+" - "+c.name, "0")
}

func (d *drawer) matrix(row, column counter) string {
	i, j := d.subscript(row), d.subscript(column)
	if row.size == "n" && column.size == "m" && d.IntN(2) == 0 {
		return fmt.Sprintf("F[(%s) * (m + 2) + %s]", i, j)
	}
	name := map[string]string{"nm": "A", "mn": "B", "nn": pick(d, "C", "D", "G"), "mm": "E"}[row.size+column.size]
	return fmt.Sprintf("%s[%s][%s]", name, i, j)
}

func (d *drawer) element() string {
	order := d.Perm(len(d.counters))
	if c := d.counters[order[0]]; len(order) == 1 || d.IntN(4) == 0 {
		return fmt.Sprintf("%s[%s]", map[string]string{"n": "x", "m": "y"}[c.size], d.subscript(c))
	}
	return d.matrix(d.counters[order[0]], d.counters[order[1]])
}

func (d *drawer) statement() string {
	d.statements++
	if order := d.Perm(len(d.counters)); len(order) == 3 && d.IntN(3) > 0 {
		i, j, k := d.counters[order[0]], d.counters[order[1]], d.counters[order[2]]
		return fmt.Sprintf("%s %s= a * %s * %s;\n", d.matrix(i, j), pick(d, "+", "-"), pick(d, d.matrix(i, k), d.matrix(k, i)), d.matrix(k, j))
	}
	w, u, v := d.element(), d.element(), d.element()
	last := fmt.Sprintf("%s = MAX(%[1]s, %s / 2 + %s / 4);", w, u, v)
	if d.isFloat {
		last = fmt.Sprintf("%s += sqrt(fabs(%s) + 1) / 64;", w, u)
	}
	return pick(d,
		fmt.Sprintf("%s += a * %s * %s;", w, u, v), fmt.Sprintf("%s = (%s + %s) / 2;", w, u, v), fmt.Sprintf("%s = %s / 2 - %[1]s / 4;", w, u),
		fmt.Sprintf("%s = %s ? %s : 1;", w, d.condition(), u), fmt.Sprintf("{ T own = %s / 2; %s = own; %s = own + %s / 4; }", u, v, w, u),
		fmt.Sprintf("*s += %s / 64;", u), fmt.Sprintf("{ t = %s; %s = %s; %[3]s = t; }", u, u, v), fmt.Sprintf("%s = %s %% 3;", w, d.counters[0].name), last,
	) + "\n"
}

func drawRegion(rng *rand.Rand, element string) string {
	for {
		d := &drawer{Rand: rng, isFloat: element != "unsigned"}
		if text := d.block(0); strings.Contains(text, ";\n") {
			return text
		}
	}
}
