package pairwise

import "math/bits"

// ChangeWords is the number of words in each set of Changes.
const ChangeWords = 8

// Changes has a bit for each of some pairs of samples: whether a gene moves from the one to the other, and whether it rises.
type Changes struct{ Moves, Rises [ChangeWords]uint64 }

// CompareChanges counts the pairs of samples in which both genes move, and those in which they move oppositely.
// x must not be empty.
func CompareChanges(x, y []Changes) (both, opposite int) { return compareChanges(x, y[:len(x)]) }

func compareChangesPlain(x, y []Changes) (both, opposite int) {
	for line := range x {
		a, b := &x[line], &y[line]
		for k := range ChangeWords {
			moves := a.Moves[k] & b.Moves[k]
			both += bits.OnesCount64(moves)
			opposite += bits.OnesCount64(moves & (a.Rises[k] ^ b.Rises[k]))
		}
	}
	return both, opposite
}
