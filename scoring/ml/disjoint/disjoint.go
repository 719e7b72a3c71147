// Package disjoint is a union-find forest over the numbers from 0.
package disjoint

// Sets has each number's parent.
type Sets []int

// New returns n sets of one number each.
func New(n int) Sets {
	sets := make(Sets, n)
	for i := range sets {
		sets[i] = i
	}
	return sets
}

// Root returns the number that stands for i's set.
func (s Sets) Root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join merges a's set into b's.
func (s Sets) Join(a, b int) { s[s.Root(a)] = s.Root(b) }
