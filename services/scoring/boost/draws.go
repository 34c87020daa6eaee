package boost

import (
	"math"
	"math/rand/v2"

	"github.com/grnforge/grnforge/internal/kernel/lanes"
	"github.com/grnforge/grnforge/internal/random"
)

// draws are the random choices of one round. They follow from the seed and the round alone, and all targets share them.
type draws struct {
	// fold holds the round's samples, and bag marks those of them that the tree is fitted to.
	fold   int
	bag    []int32
	bagged int
	// walks lists the candidates' walks for each node. Node k of a level with n nodes has index n+k.
	walks [][]int32

	folds     []*lanes.Walks
	subsample float64
	bagging   *rand.Rand
	decks     []deck
}

func newDraws(r *Regulators, s Settings) *draws {
	d := &draws{
		fold:      -1,
		bag:       make([]int32, r.folds[0].Rows()),
		walks:     make([][]int32, 1<<s.Depth),
		folds:     r.folds,
		subsample: s.Subsample,
		bagging:   random.New(s.Seed, "boost/bag"),
	}
	candidates := max(1, int(math.Round(s.Candidates*float64(r.count))))
	for node := 1; node < len(d.walks); node++ {
		d.walks[node] = make([]int32, 2*candidates)
	}
	for level := range s.Depth {
		d.decks = append(d.decks, newDeck(r.count, random.New(s.Seed, "boost/candidates", uint64(level))))
	}
	return d
}

// next moves on to the next round.
func (d *draws) next() {
	d.fold = (d.fold + 1) % len(d.folds)
	rows := d.folds[d.fold].Rows()
	d.bagged = max(int(d.subsample*float64(rows)), min(2, rows))
	d.bag = d.bag[:rows]
	for i := range d.bag {
		d.bag[i] = lanes.InBag
	}
	// Floyd's way to draw a subset takes one random number for each member.
	for last := d.bagged; last < rows; last++ {
		row := d.bagging.IntN(last + 1)
		if d.bag[row] == lanes.HeldOut {
			row = last
		}
		d.bag[row] = lanes.HeldOut
	}
	for level := range d.decks {
		for _, walks := range d.walks[1<<level : 2<<level] {
			for i := 0; i < len(walks); i += 2 {
				regulator := d.decks[level].deal()
				walks[i], walks[i+1] = 2*regulator, 2*regulator+1
			}
		}
	}
}

// deck deals every regulator once before any comes again. As all targets share the draws,
// independent ones would favour the same lucky regulators throughout the network.
type deck struct {
	cards  []int32
	dealt  int
	stream *rand.Rand
}

func newDeck(regulators int, stream *rand.Rand) deck {
	cards := make([]int32, regulators)
	for i := range cards {
		cards[i] = int32(i)
	}
	return deck{cards: cards, stream: stream}
}

func (d *deck) deal() int32 {
	if d.dealt == len(d.cards) {
		d.dealt = 0
	}
	rest := d.cards[d.dealt:]
	pick := d.stream.IntN(len(rest))
	rest[0], rest[pick] = rest[pick], rest[0]
	d.dealt++
	return rest[0]
}
