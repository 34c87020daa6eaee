package hdf5

// chunkArray is an index that lists chunks in order, in blocks that are split into pages when long.
type chunkArray struct {
	*storage
	entryBytes, pageEntries int
}

func (s *storage) newChunkArray(entryBytes, pageBits int) chunkArray {
	if entryBytes < s.f.offsetBytes || pageBits > 30 {
		s.f.damaged("the index of %q is inconsistent", s.path)
	}
	return chunkArray{s, entryBytes, 1 << min(pageBits, 30)}
}

// pages counts the pages of a block of n entries, which has none if one would do.
func (a chunkArray) pages(n int) int {
	if n <= a.pageEntries {
		return 0
	}
	return ceilDiv(n, a.pageEntries)
}

func (a chunkArray) addEntries(c *cursor, first, n int) {
	for i := 0; i < n && a.f.err == nil; i++ {
		a.addChunk(a.position(first+i), a.readEntry(c.sub(a.entryBytes)))
	}
}

// addPages reads those pages of a block whose bits are set in written, from bit firstBit on.
func (a chunkArray) addPages(address, first, n int, written []byte, firstBit int) {
	for page := 0; page < a.pages(n) && a.f.err == nil; page++ {
		if bit := firstBit + page; written[bit/8]&(0x80>>(bit%8)) != 0 {
			entries := min(a.pageEntries, n-page*a.pageEntries)
			c := a.f.readChecked(address+page*(a.pageEntries*a.entryBytes+checksumBytes), entries*a.entryBytes)
			a.addEntries(c, first+page*a.pageEntries, entries)
		}
	}
}

// block reads size bytes that follow a block's signature, version, client and owner.
func (a chunkArray) block(address int, signature string, size int) (c *cursor, end int) {
	prefix := 6 + a.f.offsetBytes
	c = a.f.readChecked(address, prefix+size).expect(signature)
	c.skip(prefix - len(signature))
	return c, address + prefix + size + checksumBytes
}

func (s *storage) readFixedArray(address int) {
	c := s.f.readChecked(address, 8+s.f.lengthBytes+s.f.offsetBytes).expect("FAHD")
	c.skip(2)
	a := s.newChunkArray(c.int(1), c.int(1))
	n, data := c.length(), c.address()
	switch {
	case data == undefined:
	case a.pages(n) == 0:
		c, _ = a.block(data, "FADB", n*a.entryBytes)
		a.addEntries(c, 0, n)
	default:
		written, end := a.block(data, "FADB", ceilDiv(a.pages(n), 8))
		a.addPages(end, 0, n, written.rest, 0)
	}
}

// readExtensibleArray reads an index whose first entries lie in its index block. The rest lie in
// tiers of data blocks, which double in turn in length and in number. The index block points to
// the blocks of the first tiers, and to a secondary block for each later tier.
func (s *storage) readExtensibleArray(address int) {
	f := s.f
	c := f.readChecked(address, 12+6*f.lengthBytes+f.offsetBytes).expect("EAHD")
	c.skip(2)
	entryBytes, indexBits, inIndex, shortestBlock, fewestPointers := c.int(1), c.int(1), c.int(1), c.int(1), c.int(1)
	a := s.newChunkArray(entryBytes, c.int(1))
	c.skip(6 * f.lengthBytes)
	indexBlock := c.address()
	tiers, directTiers := 1+indexBits-log2(shortestBlock), 2*log2(fewestPointers)
	if indexBits > 48 || tiers < directTiers {
		f.damaged("the index of %q is inconsistent", s.path)
	}
	if indexBlock == undefined {
		return
	}
	c, _ = a.block(indexBlock, "EAIB", inIndex*entryBytes+(2*(fewestPointers-1)+tiers-directTiers)*f.offsetBytes)
	a.addEntries(c, 0, inIndex)

	first, offsetBytes, seen := inIndex, ceilDiv(indexBits, 8), visits{}
	for tier := 0; tier < tiers && f.err == nil; tier++ {
		blocks, n := 1<<(tier/2), shortestBlock<<((tier+1)/2)
		pointers, written := c, []byte(nil)
		if tier >= directTiers {
			secondary := c.address()
			if secondary == undefined {
				first += blocks * n
				continue
			}
			bitmapBytes := blocks * ceilDiv(a.pages(n), 8)
			pointers, _ = a.block(secondary, "EASB", offsetBytes+bitmapBytes+blocks*f.offsetBytes)
			pointers.skip(offsetBytes)
			written = pointers.bytes(bitmapBytes)
		}
		for i := 0; i < blocks && f.err == nil; i, first = i+1, first+n {
			switch data := pointers.address(); {
			case data == undefined || !f.firstVisit(seen, data):
			case a.pages(n) == 0:
				entries, _ := a.block(data, "EADB", offsetBytes+n*entryBytes)
				entries.skip(offsetBytes)
				a.addEntries(entries, first, n)
			case written == nil:
				f.unsupported("%q has an unusual chunk index, which", s.path)
			default:
				_, end := a.block(data, "EADB", offsetBytes)
				a.addPages(end, first, n, written, i*a.pages(n))
			}
		}
	}
}
