package hdf5

import (
	"bytes"
	"math/bits"
)

// cursor takes little-endian fields off a piece of a file. Past its end, it fails the file and gives zeros.
type cursor struct {
	f    *File
	rest []byte
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.f.damaged("a structure ends early")
		c.rest = nil
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) skip(n int) { c.bytes(n) }

func (c *cursor) sub(n int) *cursor { return &cursor{c.f, c.bytes(n)} }

// int reads n bytes. A number beyond any file's size is undefined, so that sums of a few never overflow.
func (c *cursor) int(n int) int {
	value := littleEndian(c.bytes(n))
	if value >= 1<<56 {
		return undefined
	}
	return int(value)
}

// optional reads n bytes, in which all ones mean undefined.
func (c *cursor) optional(n int) int {
	if value := c.int(n); n >= 8 || value != 1<<(8*n)-1 {
		return value
	}
	return undefined
}

func (c *cursor) address() int { return c.optional(c.f.offsetBytes) }

func (c *cursor) length() int { return c.optional(c.f.lengthBytes) }

// name reads text that ends in a zero and is padded to a multiple of align.
func (c *cursor) name(align int) string {
	n := bytes.IndexByte(c.rest, 0)
	if n < 0 {
		n = len(c.rest)
	}
	return beforeZero(c.bytes(roundUp(n+1, align)))
}

// expect skips a structure's signature.
func (c *cursor) expect(signature string) *cursor {
	if string(c.bytes(len(signature))) != signature {
		c.f.damaged("a structure lacks its mark %q", signature[:4])
	}
	return c
}

func littleEndian(field []byte) uint64 {
	var value uint64
	for i, b := range field {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func beforeZero(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text)
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

func log2(n int) int { return bits.Len(uint(n|1)) - 1 }

// bytesFor is the width of a field whose largest value is n.
func bytesFor(n int) int { return log2(n)/8 + 1 }
