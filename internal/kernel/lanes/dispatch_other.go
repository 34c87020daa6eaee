//go:build !amd64

package lanes

func magnitude(sum *Floats, residuals []Floats) { magnitudePlain(sum, residuals) }

func pack(dst []Packed, residuals []Floats, scale *Floats, bag []int32) {
	packPlain(dst, residuals, scale, bag)
}

func keep(total *Packed, dst, src []Packed, labels []Labels, node int) {
	keepPlain(total, dst, src, labels, node)
}

func update(gain *Floats, residuals, steps []Floats, labels []Labels, bag []int32) {
	updatePlain(gain, residuals, steps, labels, bag)
}

func scan(s *Search, packed []Packed, w *Walks, chosen []int32) { scanPlain(s, packed, w, chosen) }

func gather(sides []Total, packed []Packed, w *Walks, chosen []int32) {
	gatherPlain(sides, packed, w, chosen)
}
