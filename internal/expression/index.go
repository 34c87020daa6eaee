package expression

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Match says how a name was found.
type Match int

// The ways in which a name is found, best first.
const (
	Exact Match = iota
	// ByID is an exact match of a gene's second name.
	ByID
	// Loose ignores case and an identifier's version, and is the only such match.
	Loose
	// Ambiguous is no match: the name is loosely that of several genes.
	Ambiguous
	Absent
)

// Index finds genes by name.
type Index struct {
	names, ids, loose map[string]int
}

// NewIndex indexes distinct names, and second names, which may be nil or empty.
func NewIndex(genes, ids []string) Index {
	x := Index{names: make(map[string]int, len(genes)), ids: make(map[string]int, len(ids)), loose: make(map[string]int, len(genes))}
	add := func(exact map[string]int, names []string) {
		for row, name := range names {
			if name == "" {
				continue
			}
			exact[name] = row
			key := Loosely(name)
			if other, taken := x.loose[key]; taken && other != row {
				row = -1
			}
			x.loose[key] = row
		}
	}
	add(x.names, genes)
	add(x.ids, ids)
	return x
}

// Find returns a gene's row, or -1.
func (x Index) Find(name string) (int, Match) {
	if row, found := x.names[name]; found {
		return row, Exact
	}
	if row, found := x.ids[name]; found {
		return row, ByID
	}
	switch row, found := x.loose[Loosely(name)]; {
	case !found:
		return -1, Absent
	case row < 0:
		return -1, Ambiguous
	default:
		return row, Loose
	}
}

var versioned = regexp.MustCompile(`^(ens[a-z]*[gt]\d{6,}|[nx][mr]_\d{6,})\.\d+$`)

// Loosely drops a name's case and Unicode form, and the version of an Ensembl or RefSeq identifier.
func Loosely(name string) string {
	name = strings.ToLower(norm.NFKC.String(name))
	if dot := strings.IndexByte(name, '.'); dot > 0 && versioned.MatchString(name) {
		return name[:dot]
	}
	return name
}

// Has reports whether a name finds a gene.
func (x Index) Has(name string) bool {
	row, _ := x.Find(name)
	return row >= 0
}
