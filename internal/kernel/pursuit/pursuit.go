// Package pursuit holds the vector kernels of matching pursuit and dictionary learning.
//
// All vectors of a call have one length, which is a positive multiple of Block.
package pursuit

//go:generate go run -C ../gen ./pursuit -out ../pursuit/pursuit_amd64.s -stubs ../pursuit/stubs_amd64.go -pkg pursuit

// Block is the number of values that a kernel takes at a time.
const Block = 16

// Padded rounds a length up to whole blocks.
func Padded(n int) int { return (n + Block - 1) / Block * Block }

func length(v []float32) int {
	if len(v) == 0 || len(v)%Block != 0 {
		panic("pursuit: a vector is not whole blocks")
	}
	return len(v)
}

// Dot returns a·b.
func Dot(a, b []float32) float32 { return dot(a, b[:length(a)]) }

// AddScaled adds factor·x to dst.
func AddScaled(dst []float32, factor float32, x []float32) { addScaled(dst, factor, x[:length(dst)]) }

// Deflate takes one step of a Cholesky factorisation, for all atoms at once. With
// k = len(overlaps), it sets row k of basis, whose rows are as long as c, to
//
//	u = scale · (gram - Σ overlaps[i] · row i)
//
// and then subtracts step·u from c, and u² from e.
func Deflate(basis, gram, overlaps []float32, scale, step float32, c, e []float32) {
	n := length(c)
	deflate(basis[:(len(overlaps)+1)*n], gram[:n], overlaps, scale, step, c, e[:n])
}

// Best sets gains to c² / max(e, floor), and returns the first place of the largest. The floor is positive.
func Best(gains, c, e []float32, floor float32) int {
	n := length(c)
	return best(gains[:n], c, e[:n], floor)
}

// AddLargest multiplies some rows of a table by their factors. In each column it
// adds the largest magnitude to sizes, and a value of that product's sign to votes.
func AddLargest(sizes, votes, table []float32, rows []uint32, factors []float32) {
	n := length(sizes)
	for _, row := range rows {
		_ = table[(int(row)+1)*n-1]
	}
	if len(rows) > 0 {
		addLargest(sizes, votes[:n], table, rows, factors[:len(rows)])
	}
}
