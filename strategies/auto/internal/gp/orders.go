package gp

// orderDifferences compares two orders of the same items, each given as the place of every item. Each
// way is the share of something in which they differ: of the pairs, in which of the two comes first (Kendall's
// distance); of the items, in their place; and of the items, in which one follows.
func orderDifferences(a, b []int) (d [ways]float64) {
	n := float64(len(a))
	d[unequal] = 1
	for i := range a {
		if a[i] != b[i] {
			d[placeOfItem] += 1 / n
		}
		for j := range a {
			if a[i] < a[j] && b[i] > b[j] {
				d[apart] += 4 / (n * (n - 1))
			}
			if a[j] == a[i]+1 && b[j] != b[i]+1 {
				d[nextItem] += 1 / n
			}
		}
	}
	return d
}

// An order has no powers of two, so it uses those two ways for its own.
const (
	placeOfItem = powerOfTwo
	nextItem    = alignment
)

// placesOf turns the item at each place into the place of each item.
func placesOf(items []int) []int {
	places := make([]int, len(items))
	for place, item := range items {
		places[item] = place
	}
	return places
}
