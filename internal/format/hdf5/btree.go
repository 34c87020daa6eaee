package hdf5

// maxTreeDepth is far above the depth of any tree that a file has room for.
const maxTreeDepth = 32

// walkOldTree visits each leaf entry of a version 1 B-tree with the key before it.
func (f *File) walkOldTree(address, keyBytes int, seen visits, visit func(key *cursor, child int)) {
	var walk func(address, above int)
	walk = func(address, above int) {
		if !f.firstVisit(seen, address) {
			return
		}
		c := f.read(address, 8).expect("TREE")
		_, level, n := c.int(1), c.int(1), c.int(2)
		if level >= above {
			f.damaged("a tree's levels are out of order")
		}
		c = f.read(address+8+2*f.offsetBytes, n*(keyBytes+f.offsetBytes))
		for len(c.rest) > 0 && f.err == nil {
			if key, child := c.sub(keyBytes), c.address(); level == 0 {
				visit(key, child)
			} else {
				walk(child, level)
			}
		}
	}
	walk(address, maxTreeDepth)
}

// walkNewTree visits each record of a version 2 B-tree.
func (f *File) walkNewTree(address int, visit func(record *cursor)) {
	const prefix = 6
	c := f.readChecked(address, 18+f.offsetBytes+f.lengthBytes).expect("BTHD\x00")
	_, nodeBytes, recordBytes, depth := c.int(1), c.int(4), c.int(2), c.int(2)
	c.skip(2)
	root, rootRecords := c.address(), c.int(2)
	room := nodeBytes - prefix - checksumBytes
	if recordBytes == 0 || room < recordBytes || depth > maxTreeDepth {
		f.damaged("a tree has an impossible shape")
		return
	}

	// A pointer counts the records in and below its child, in fields just wide enough for full nodes.
	most := room / recordBytes
	countBytes, totalBytes := bytesFor(most), make([]int, depth+1)
	pointerBytes := func(level int) int { return f.offsetBytes + countBytes + totalBytes[level-1] }
	for level := 1; level <= depth; level++ {
		records := (room - pointerBytes(level)) / (recordBytes + pointerBytes(level))
		most = (records+1)*most + records
		totalBytes[level] = bytesFor(most)
	}

	seen := visits{}
	var walk func(address, n, level int)
	walk = func(address, n, level int) {
		if !f.firstVisit(seen, address) {
			return
		}
		signature, size := "BTLF\x00", prefix+n*recordBytes
		if level > 0 {
			signature, size = "BTIN\x00", size+(n+1)*pointerBytes(level)
		}
		c := f.readChecked(address, size).expect(signature)
		c.skip(1)
		for i := 0; i < n && f.err == nil; i++ {
			visit(c.sub(recordBytes))
		}
		for len(c.rest) > 0 && f.err == nil {
			walk(c.address(), c.int(countBytes), level-1)
			c.skip(totalBytes[level-1])
		}
	}
	if root != undefined {
		walk(root, rootRecords, depth)
	}
}
