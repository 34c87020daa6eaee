package hdf5

// The kinds of chunk index in a layout of version 4.
const (
	singleChunk = 1 + iota
	implicitIndex
	fixedArrayIndex
	extensibleArrayIndex
	treeIndex
)

// readChunkIndex reads the rest of a chunked layout, and finds all chunks.
func (s *storage) readChunkIndex(c *cursor, version int) {
	s.chunks = map[pair]chunk{}
	if version == 3 {
		dimensions, tree := c.int(1), c.address()
		if s.readTile(c, dimensions, 4) && tree != undefined {
			s.readOldTree(tree)
		}
		return
	}
	flags := c.int(1)
	s.plainRims = flags&1 != 0
	if !s.readTile(c, c.int(1), c.int(1)) {
		return
	}
	kind, only := c.int(1), chunk{size: s.tileBytes()}
	if kind == singleChunk && flags&2 != 0 {
		only.size, only.skipped = c.length(), c.int(4)
	}
	// The indexes repeat these parameters in their own headers.
	c.skip(map[int]int{fixedArrayIndex: 1, extensibleArrayIndex: 5, treeIndex: 6}[kind])
	address := c.address()
	if address == undefined {
		return
	}
	switch kind {
	case singleChunk:
		only.address = address
		s.addChunk(pair{}, only)
	case implicitIndex:
		for i := 0; i < s.f.size/only.size && s.position(i)[0] < s.grid()[0]; i++ {
			s.addChunk(s.position(i), chunk{address + i*only.size, only.size, 0})
		}
		if grid := s.grid(); len(s.chunks) != grid[0]*grid[1] {
			s.f.damaged("%q has fewer values than its shape says", s.path)
		}
	case fixedArrayIndex:
		s.readFixedArray(address)
	case extensibleArrayIndex:
		s.readExtensibleArray(address)
	case treeIndex:
		s.f.walkNewTree(address, func(record *cursor) {
			found := s.readEntry(record.sub(len(record.rest) - 8*s.rank))
			s.addChunk(s.readPair(record), found)
		})
	default:
		s.f.unsupported("%q has a chunk index of type %d, which", s.path, kind)
	}
}

// readTile reads the shape of a chunk, whose last dimension is the size of an element.
func (s *storage) readTile(c *cursor, dimensions, width int) bool {
	s.tile = pair{1, 1}
	for i := range s.rank {
		s.tile[i] = c.int(width)
	}
	switch {
	case dimensions != s.rank+1 || c.int(width) != s.elementBytes || min(s.tile[0], s.tile[1]) <= 0:
		s.f.damaged("the chunks of %q do not fit its shape", s.path)
	case s.tile[0] > maxTileBytes/s.elementBytes/s.tile[1]:
		s.f.unsupported("%q has chunks of over %d MiB, which", s.path, maxTileBytes>>20)
	}
	return s.f.err == nil
}

func (s *storage) readPair(c *cursor) (p pair) {
	for i := range s.rank {
		p[i] = c.int(8)
	}
	return p
}

// addChunk leaves out chunks that were never written, or that a smaller shape has cut off.
func (s *storage) addChunk(at pair, c chunk) {
	if _, twice := s.chunks[at]; twice || min(at[0], at[1]) < 0 {
		s.f.damaged("the index of %q is inconsistent", s.path)
	}
	if grid := s.grid(); c.address != undefined && at[0] < grid[0] && at[1] < grid[1] {
		s.chunks[at] = c
	}
}

func (s *storage) readOldTree(address int) {
	s.f.walkOldTree(address, 8+8*(s.rank+1), visits{}, func(key *cursor, child int) {
		size, skipped, corner := key.int(4), key.int(4), s.readPair(key)
		if corner[0]%s.tile[0] != 0 || corner[1]%s.tile[1] != 0 {
			s.f.damaged("the index of %q is inconsistent", s.path)
		}
		s.addChunk(pair{corner[0] / s.tile[0], corner[1] / s.tile[1]}, chunk{child, size, skipped})
	})
}

// readEntry reads an address, and after it the size and mask that filtered chunks have.
func (s *storage) readEntry(c *cursor) chunk {
	found := chunk{address: c.address(), size: s.tileBytes()}
	if len(c.rest) > 0 {
		found.size, found.skipped = c.int(len(c.rest)-4), c.int(4)
	}
	return found
}

// position returns the tile at an index of an array. Arrays run over the
// largest shape that the dataset may take, and slowest along a dimension without limit.
func (s *storage) position(index int) pair {
	if s.limit[1] == undefined {
		rows := max(1, ceilDiv(s.limit[0], s.tile[0]))
		return pair{index % rows, index / rows}
	}
	columns := max(1, ceilDiv(s.limit[1], s.tile[1]))
	return pair{index / columns, index % columns}
}
