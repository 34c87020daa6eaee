package hdf5

import "encoding/binary"

// fractalHeap holds the links or attributes of an object that has too many for its header.
type fractalHeap struct {
	f                          *File
	checksummed                bool
	hugeTree, root, rootRows   int
	width, startSize, maxBlock int
	offsetBytes, lengthBytes   int
	blocks                     map[int][]byte
}

// eachHeapObject visits the records of a heap's index by name, if there is a heap.
func (f *File) eachHeapObject(address, index int, visit func(heap *fractalHeap, record *cursor)) {
	if address == undefined {
		return
	}
	h := &fractalHeap{f: f, blocks: map[int][]byte{}}
	if f.read(address+7, 2).int(2) != 0 {
		f.unsupported("a compressed group")
	}
	c := f.readChecked(address, 22+12*f.lengthBytes+3*f.offsetBytes).expect("FRHP\x00")
	c.skip(4)
	h.checksummed = c.int(1)&2 != 0
	maxManaged := c.int(4)
	c.length()
	h.hugeTree = c.address()
	c.skip(9*f.lengthBytes + f.offsetBytes)
	h.width, h.startSize, h.maxBlock = c.int(2), c.length(), c.length()
	h.offsetBytes, h.lengthBytes = ceilDiv(c.int(2), 8), min(ceilDiv(log2(h.maxBlock), 8), bytesFor(maxManaged))
	c.skip(2)
	h.root, h.rootRows = c.address(), c.int(2)
	if h.width == 0 || h.startSize <= 0 || h.startSize > maxMetadata || h.rootRows > maxTreeDepth {
		f.damaged("a heap has an impossible shape")
	}
	f.walkNewTree(index, func(record *cursor) { visit(h, record) })
}

// object returns the bytes that a heap ID stands for.
func (h *fractalHeap) object(id *cursor) []byte {
	const managed, huge = 0, 1
	switch first := id.int(1); first >> 4 {
	case managed:
		offset, n := id.int(h.offsetBytes), id.int(h.lengthBytes)
		return h.find(h.root, h.rootRows, h.startSize, offset).bytes(n)
	case huge:
		return h.huge(id)
	default:
		return id.bytes(first&15 + 1)
	}
}

func (h *fractalHeap) huge(id *cursor) (object []byte) {
	f := h.f
	if len(id.rest) >= f.offsetBytes+f.lengthBytes {
		return f.read(id.address(), id.length()).rest
	}
	key := id.int(min(len(id.rest), f.lengthBytes))
	f.walkNewTree(h.hugeTree, func(record *cursor) {
		if address, n := record.address(), record.length(); record.length() == key {
			object = f.read(address, n).rest
		}
	})
	return object
}

// find goes to an offset within a block. One with rows is a table of smaller blocks, which double in size from the third row.
func (h *fractalHeap) find(address, rows, size, offset int) *cursor {
	f := h.f
	prefix := 5 + f.offsetBytes + h.offsetBytes
	if rows == 0 {
		c := &cursor{f, h.directBlock(address, size, prefix)}
		c.skip(offset)
		return c
	}
	c := f.readChecked(address, prefix+rows*h.width*f.offsetBytes)
	c.skip(prefix)
	for i := 0; i < rows*h.width && f.err == nil; i++ {
		child, childSize := c.address(), h.startSize<<max(0, i/h.width-1)
		if offset >= childSize {
			offset -= childSize
			continue
		}
		if childSize <= h.maxBlock {
			return h.find(child, 0, childSize, offset)
		}
		if childRows := log2(childSize) - log2(h.startSize*h.width) + 1; childRows > 0 && childRows < rows {
			return h.find(child, childRows, childSize, offset)
		}
		break
	}
	f.damaged("an object lies outside its heap")
	return &cursor{f: f}
}

func (h *fractalHeap) directBlock(address, size, prefix int) []byte {
	if block, found := h.blocks[address]; found {
		return block
	}
	block := h.f.read(address, size).rest
	c := (&cursor{h.f, block}).expect("FHDB\x00")
	c.skip(prefix - 5)
	if h.checksummed && len(c.rest) >= checksumBytes {
		// This checksum lies within what it sums, and counts as zero.
		want := binary.LittleEndian.Uint32(c.rest)
		if clear(c.rest[:checksumBytes]); lookup3(block) != want {
			h.f.damaged("the checksum of a heap is wrong")
		}
	}
	h.blocks[address] = block
	return block
}

// variableText returns a string of variable length, which lies in a collection of the global heap.
func (f *File) variableText(element []byte) string {
	c := cursor{f, element}
	n, address, index := c.int(4), c.address(), c.int(4)
	if n == 0 {
		return ""
	}
	text := f.collection(address)[index]
	if len(text) < n {
		f.damaged("a text is missing from its heap")
		return ""
	}
	return text[:n]
}

func (f *File) collection(address int) map[int]string {
	if texts, found := f.collections[address]; found {
		return texts
	}
	prefix := roundUp(8+f.lengthBytes, 8)
	head := f.read(address, prefix).expect("GCOL\x01")
	head.skip(3)
	c := f.read(address+prefix, head.length()-prefix)
	f.countText(len(c.rest))
	texts := map[int]string{}
	for len(c.rest) >= prefix {
		head := c.sub(prefix)
		index := head.int(2)
		if index == 0 { // the free space
			break
		}
		head.skip(6)
		n := head.length()
		texts[index] = string(c.bytes(n))
		c.skip(min(len(c.rest), roundUp(n, 8)-n))
	}
	f.collections[address] = texts
	return texts
}
