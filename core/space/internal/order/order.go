// Package order numbers the orders of the items 0 to n-1, as a dictionary would list them.
package order

import "slices"

// MaxItems is the most for which a double still holds the number of every order.
const MaxItems = 18

// Count returns the number of orders of n items.
func Count(n int) int {
	count := 1
	for i := 2; i <= n; i++ {
		count *= i
	}
	return count
}

// At returns an order by its number.
func At(n, number int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	below := Count(n)
	for place := range items {
		below /= n - place
		from := place + number/below
		number %= below
		Shift(items, from, place)
	}
	return items
}

// Number is the inverse of At.
func Number(items []int) (number int) {
	for place, item := range items {
		number *= len(items) - place
		for _, later := range items[place+1:] {
			if later < item {
				number++
			}
		}
	}
	return number
}

// Shift moves one item to another place, and those in between by one.
func Shift(items []int, from, to int) {
	item := items[from]
	if from < to {
		copy(items[from:to], items[from+1:to+1])
	} else {
		copy(items[to+1:from+1], items[to:from])
	}
	items[to] = item
}

// Neighbours returns the numbers of the orders in which one item has moved, or two have changed places.
func Neighbours(n, number int) (numbers []int) {
	items := At(n, number)
	for from := range items {
		for to := range items {
			if to == from || to == from-1 {
				continue
			}
			moved := slices.Clone(items)
			Shift(moved, from, to)
			numbers = append(numbers, Number(moved))
			if to > from+1 {
				copy(moved, items)
				moved[from], moved[to] = moved[to], moved[from]
				numbers = append(numbers, Number(moved))
			}
		}
	}
	return numbers
}
