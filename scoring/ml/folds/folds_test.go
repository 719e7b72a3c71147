package folds

import (
	"slices"
	"testing"
)

func TestGroupsAreTransitive(t *testing.T) {
	keys := [][]string{{"a", "x"}, {"b", "y"}, {"c", "z"}, {"a", "y"}}
	groups := Groups(len(keys), func(row int) []string { return keys[row] })
	if groups[0] != groups[1] || groups[0] != groups[3] || groups[0] == groups[2] {
		t.Errorf("groups %v", groups)
	}
}

func TestSplitIsGroupedAndStratified(t *testing.T) {
	var labels, groups []int
	for row := range 100 {
		labels, groups = append(labels, row/90), append(groups, row/2)
	}
	var tested []int
	for _, fold := range Split(labels, groups, 5, 1) {
		tested = append(tested, fold.Test...)
		if len(fold.Test) != 20 || len(fold.Train) != 80 || slices.Index(Pick(labels, fold.Test), 1) != 18 {
			t.Errorf("uneven fold %v", fold.Test)
		}
		if slices.ContainsFunc(fold.Test, func(row int) bool { return slices.Contains(fold.Train, row^1) }) {
			t.Errorf("fold %v splits a group", fold.Test)
		}
	}
	if slices.Sort(tested); len(slices.Compact(tested)) != 100 {
		t.Error("some rows are never tested")
	}
	if split := Split([]int{0, 1}, []int{0, 0}, 5, 1); len(split) != 0 {
		t.Errorf("one group gives %v", split)
	}
}
