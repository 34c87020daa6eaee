package format

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

const (
	mantissaBits = 23
	// decimalUnit is 1 in fixed point, and leaves room for a product with a mantissa.
	decimalUnit = 1 << 36
)

// decimalScale is, for a float32's exponent, the number of decimal places that makes the
// gap between neighbouring values 1 to 10 units, and that gap.
type decimalScale struct {
	places int
	gap    uint64
}

var decimalScales = func() (scales [256]decimalScale) {
	for exponent := range scales {
		step := exponent - 127 - mantissaBits
		places := -int(math.Floor(float64(step) * math.Ln2 / math.Ln10))
		scales[exponent] = decimalScale{places, uint64(math.Round(math.Ldexp(math.Pow10(places), step) * decimalUnit))}
	}
	return scales
}()

// appendValue writes the shortest decimal that reads back as the same float32, exactly as strconv does but faster.
//
// On its decimalScale, the shortest is the multiple of 10 within half a gap of the value if there
// is one, and else the nearest integer. Whatever is too close to call is left to strconv.
func appendValue(text []byte, value float32) []byte {
	const margin = 1 << (mantissaBits + 2) // above the rounding of a gap times any mantissa
	raw := math.Float32bits(value)
	scale, fraction := decimalScales[uint8(raw>>mantissaBits)], uint64(raw&(1<<mantissaBits-1))
	scaled := (fraction | 1<<mantissaBits) * scale.gap
	digits, tens := (scaled+decimalUnit/2)/decimalUnit, (scaled/decimalUnit+5)/10*10
	off := int64(tens*decimalUnit - scaled)
	beyond := max(off, -off) - int64(scale.gap/2)
	// A power of two has a smaller gap below it than above.
	if !(value > 1e-30 && value < 1e6) || fraction == 0 || uint64(beyond+margin) < 2*margin || (scaled+decimalUnit/2+margin)%decimalUnit < 2*margin {
		return strconv.AppendFloat(text, float64(value), 'g', -1, 32)
	}
	digits += (tens - digits) & uint64(beyond>>63) // without a branch, as either is as likely
	return appendDecimal(text, uint32(digits), scale.places)
}

// appendDecimal writes digits / 10^places, which has 7 to 9 digits and is below a million.
func appendDecimal(text []byte, digits uint32, places int) []byte {
	const zeros, room = 0x3030303030303030, 24
	point := 9 - places
	for digits < 1e8 {
		digits, point = 10*digits, point-1
	}
	first, rest := '0'+byte(digits/1e8), eightDigits(digits%1e8)
	significant := 9 - bits.LeadingZeros64(rest)/8
	rest |= zeros
	// Whole words are stored, and the text is then cut to length.
	text = slices.Grow(text, room)
	out, n := text[len(text):len(text)+room], significant+1
	if -3 <= point && point <= 0 {
		copy(out, "0.000")
		out[2-point] = first
		binary.LittleEndian.PutUint64(out[3-point:], rest)
		return text[:len(text)+2-point+significant]
	}
	whole := max(1, point)
	out[0] = first
	binary.LittleEndian.PutUint64(out[1:], rest)
	out[whole] = '.'
	binary.LittleEndian.PutUint64(out[whole+1:], rest>>(8*(whole-1)))
	if significant <= whole {
		n = whole
	}
	if text = text[:len(text)+n]; point < 0 {
		return append(text, 'e', '-', '0'+byte(1-point)/10, '0'+byte(1-point)%10)
	}
	return text
}

// eightDigits returns the decimal digits of n, one to a byte, the first in the lowest. It halves all lanes at once.
func eightDigits(n uint32) uint64 {
	fours := uint64(n/1e4) | uint64(n%1e4)<<32
	high := fours * 10486 >> 20 & 0x7f0000007f // each lane / 100
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x0f000f000f000f // each lane / 10
	return high | (twos-10*high)<<8
}
