package hdf5

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
)

const (
	// contiguousTileBytes is how much of an unchunked dataset is read at once.
	contiguousTileBytes = 256 << 10
	// maxTileBytes is the largest chunk, which must be unpacked whole.
	maxTileBytes = 1 << 31
	// maxUnwrittenBytes is the largest chunk that is made up from the fill value.
	maxUnwrittenBytes = 64 << 20
)

// pair holds something of the rows and of the columns. A list has one column.
type pair [2]int

// storage yields a dataset's bytes in tiles: its chunks, or bands of rows if it has none.
type storage struct {
	f                   *File
	path                string
	rank, elementBytes  int
	extent, limit, tile pair
	open                func()

	// One of these holds the data: inline, the file from address on, or chunks.
	inline  []byte
	address int
	chunks  map[pair]chunk

	fill      []byte // nil for zeros
	filters   pipeline
	plainRims bool // chunks that reach past the edge skip the filters

	loaded pair
	data   []byte
	stored []byte
}

// chunk locates a tile. Bit i of skipped says that filter i was not applied to it.
type chunk struct{ address, size, skipped int }

func (s *storage) ready() bool {
	if s.rank > 2 {
		s.f.unsupported("%q has %d dimensions, and", s.path, s.rank)
	}
	if open := s.open; open != nil && s.f.err == nil {
		s.open = nil
		open()
	}
	return s.f.err == nil
}

func (s *storage) tileBytes() int { return s.tile[0] * s.tile[1] * s.elementBytes }

func (s *storage) grid() pair {
	return pair{ceilDiv(s.extent[0], s.tile[0]), ceilDiv(s.extent[1], s.tile[1])}
}

func (s *storage) useInline(data []byte) {
	s.inline = data
	s.useBands(len(data))
}

// useBands tiles a dataset that lies in one piece, within size bytes.
func (s *storage) useBands(size int) {
	if s.extent[0]*s.extent[1] > size/s.elementBytes {
		s.f.damaged("%q has fewer values than its shape says", s.path)
	}
	columns := min(max(1, s.extent[1]), maxElements/s.elementBytes)
	s.tile = pair{max(1, contiguousTileBytes/(columns*s.elementBytes)), columns}
}

func (s *storage) readLayout(o *Object, c *cursor) {
	const compact, contiguous, chunked = 0, 1, 2
	s.readFill(o)
	version, class := c.int(1), c.int(1)
	switch {
	case version < 3 || version > 5:
		s.f.unsupported("%q has a layout of version %d, which", s.path, version)
	case class > chunked || o.message(externalFilesMessage) != nil:
		s.f.unsupported("%q takes its values from other files or datasets, and", s.path)
	case class == compact:
		s.useInline(c.bytes(c.int(2)))
	case class == contiguous:
		if s.address = c.address(); s.address == undefined {
			s.chunks, s.tile = map[pair]chunk{}, pair{1, max(1, min(s.extent[1], contiguousTileBytes))}
		} else {
			s.useBands(min(c.length(), s.f.size))
		}
	default:
		s.filters = readPipeline(o.message(filtersMessage))
		s.readChunkIndex(c, version)
	}
}

func (s *storage) readFill(o *Object) {
	c := o.message(fillMessage)
	switch {
	case c == nil:
		c = o.message(oldFillMessage)
	case c.int(1) < 3:
		if c.skip(2); c.int(1) == 0 {
			return
		}
	case c.int(1)&0x20 == 0:
		return
	}
	if c == nil {
		return
	}
	if c.int(4) == s.elementBytes {
		if fill := c.bytes(s.elementBytes); bytes.Count(fill, []byte{0}) < len(fill) {
			s.fill = fill
		}
	}
}

// tiles yields, row by row, the tiles that may hold anything but zeros.
func (s *storage) tiles() iter.Seq[pair] {
	if s.chunks != nil && s.fill == nil {
		return slices.Values(slices.SortedFunc(maps.Keys(s.chunks), func(a, b pair) int { return slices.Compare(a[:], b[:]) }))
	}
	return func(yield func(pair) bool) {
		grid := s.grid()
		for i := range grid[0] * grid[1] {
			if !yield(pair{i / grid[1], i % grid[1]}) {
				return
			}
		}
	}
}

// load returns a tile's bytes, which are valid until another is loaded.
func (s *storage) load(at pair) []byte {
	if at == s.loaded {
		return s.data
	}
	s.loaded = at
	c, written := s.chunks[at]
	switch start := at[0] * s.tileBytes(); {
	case s.inline != nil:
		s.data = s.inline[start:]
	case s.chunks == nil:
		s.data = s.f.readInto(s.data, s.address+start, min(s.tileBytes(), s.extent[0]*s.extent[1]*s.elementBytes-start))
	case written:
		s.data = s.unpack(at, c)
	case s.tileBytes() > maxUnwrittenBytes:
		s.f.damaged("a chunk of %q was never written", s.path)
	case s.fill != nil:
		s.data = bytes.Repeat(s.fill, s.tile[0]*s.tile[1])
	default:
		s.data = make([]byte, s.tileBytes())
	}
	return s.data
}

func (s *storage) unpack(at pair, c chunk) []byte {
	if s.stored = s.f.readInto(s.stored, c.address, c.size); s.f.err != nil {
		return nil
	}
	if s.plainRims && ((at[0]+1)*s.tile[0] > s.extent[0] || (at[1]+1)*s.tile[1] > s.extent[1]) {
		c.skipped = -1
	}
	if name := s.filters.unknown(c.skipped); name != "" {
		cause := ErrUnsupported
		if slices.ContainsFunc(s.filters, (*filter).needsPlugin) {
			cause = ErrNeedsPlugin
		}
		s.f.fail(fmt.Errorf("%q is packed with %s, which %w", s.path, name, cause))
		return nil
	}
	data, err := s.filters.undo(s.stored, c.skipped, s.tileBytes())
	if err != nil {
		s.f.damaged("a chunk of %q: %v", s.path, err)
	}
	return data
}
