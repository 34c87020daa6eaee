package hdf5

// maxElements keeps products of sizes from overflowing.
const maxElements = 1 << 44

// Dataset is an array, or the value of an attribute. A nil Dataset is empty.
type Dataset struct {
	Path string
	// Shape is empty for a single value.
	Shape []int

	f *File
	// datatype and offset describe the element, or the field of it that this dataset is a view of.
	datatype
	offset int
	*storage
}

// Dataset returns an object's data, or nil if it is a group.
func (o *Object) Dataset() *Dataset {
	datatype, dataspace, layout := o.message(datatypeMessage), o.message(dataspaceMessage), o.message(layoutMessage)
	if datatype == nil || dataspace == nil || layout == nil {
		return nil
	}
	d := o.f.newDataset(o.Path, datatype, dataspace)
	if d != nil {
		// A file is not refused for the storage of a dataset that is only looked at.
		d.open = func() { d.readLayout(o, layout) }
	}
	return d
}

func (f *File) newDataset(path string, datatype, dataspace *cursor) *Dataset {
	const null = 2
	d := &Dataset{Path: path, f: f, datatype: readDatatype(datatype, 0)}
	d.storage = &storage{f: f, path: path, elementBytes: d.size, extent: pair{1, 1}, limit: pair{1, 1}, loaded: pair{-1, -1}}
	version, rank, flags, class := dataspace.int(1), dataspace.int(1), dataspace.int(1), dataspace.int(1)
	if version == 1 {
		dataspace.skip(4)
	} else if class == null {
		d.Shape = []int{0}
	}
	elements := 1
	for range rank {
		n := dataspace.length()
		if n < 0 || n > maxElements/max(1, elements) {
			f.damaged("%q claims an impossible size", path)
		}
		d.Shape, elements = append(d.Shape, n), elements*n
	}
	d.rank = len(d.Shape)
	copy(d.extent[:], d.Shape)
	d.limit = d.extent
	for i := range when(flags&1, min(rank, 2)) {
		d.limit[i] = dataspace.length()
	}
	if f.err != nil {
		return nil
	}
	return d
}

// Kind returns the sort of the elements.
func (d *Dataset) Kind() Kind {
	if d == nil {
		return Other
	}
	return d.kind
}

// IsNumeric reports whether the elements can be read as numbers.
func (d *Dataset) IsNumeric() bool {
	return d.Kind() == Integer || d.Kind() == Float || d.Kind() == Enum
}

// Len returns the length of a list, 1 for a single value, and 0 for anything with several columns.
func (d *Dataset) Len() int {
	if d == nil || d.rank > 2 || d.extent[1] != 1 {
		return 0
	}
	return d.extent[0]
}

// Filled returns at least how many elements were never written and have a fill value other than zero.
func (d *Dataset) Filled() int {
	if !d.ready() || d.chunks == nil || d.fill == nil {
		return 0
	}
	return max(0, d.extent[0]*d.extent[1]-len(d.chunks)*d.tile[0]*d.tile[1])
}

// Fields names the columns of a compound table.
func (d *Dataset) Fields() []string {
	if d == nil {
		return nil
	}
	names := make([]string, len(d.fields))
	for i, m := range d.fields {
		names[i] = m.name
	}
	return names
}

// Field returns a column of a compound table, or nil.
func (d *Dataset) Field(name string) *Dataset {
	for i, candidate := range d.Fields() {
		if m := d.fields[i]; candidate == name {
			column := *d
			column.Path, column.datatype, column.offset = d.Path+"/"+name, m.datatype, d.offset+m.offset
			return &column
		}
	}
	return nil
}

// Referent returns the object that a single reference points to, or nil.
func (d *Dataset) Referent() (o *Object) {
	if d.Kind() == Reference && d.Len() == 1 {
		d.eachStretch(0, 1, func(_, _ int, raw []byte) { o = d.f.object((&cursor{d.f, raw}).address(), d.Path) })
	}
	return o
}

// eachStretch visits n elements of a list from start on. Those of a stretch are elementBytes apart in raw.
func (d *Dataset) eachStretch(start, n int, visit func(done, count int, raw []byte)) {
	if start < 0 || start+n > d.Len() {
		d.f.damaged("%q is shorter than it should be", d.Path)
	}
	if !d.ready() {
		return
	}
	if d.tile[1] != 1 {
		d.f.unsupported("%q, a list in chunks of several columns,", d.Path)
	}
	for done := 0; done < n; {
		tile, within := (start+done)/d.tile[0], (start+done)%d.tile[0]
		raw := d.load(pair{tile, 0})
		if d.f.err != nil {
			return
		}
		count := min(n-done, d.tile[0]-within)
		visit(done, count, raw[within*d.elementBytes+d.offset:])
		done += count
	}
}
