package hdf5

// The types of the messages in an object's header.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalFilesMessage = 0x07
	layoutMessage        = 0x08
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15

	// sharedFlag marks a message that only points to its content.
	sharedFlag = 0x02
)

// Object is a group or a dataset. A nil Object is one that the file lacks: it has no members, attributes or data.
type Object struct {
	// Path is the way from the root by which the object was first reached.
	Path string

	f        *File
	messages []message
	links    map[string]link
}

type message struct {
	kind, flags int
	body        []byte
}

// object reads the header at an address.
func (f *File) object(address int, path string) *Object {
	if o := f.objects[address]; o != nil {
		return o
	}
	o := &Object{Path: path, f: f}
	first, header := f.firstBlock(address)
	seen := visits{}
	for blocks := []*cursor{first}; len(blocks) > 0 && f.err == nil; blocks = blocks[1:] {
		for c := blocks[0]; len(c.rest) >= header.kindBytes+3+header.spareBytes; {
			kind, size, flags := c.int(header.kindBytes), c.int(2), c.int(1)
			c.skip(header.spareBytes)
			body := c.sub(size)
			if kind != continuationMessage {
				o.messages = append(o.messages, message{kind, flags, body.rest})
			} else if next, n := body.address(), body.length(); f.firstVisit(seen, next) {
				blocks = append(blocks, header.continuation(f.read(next, n)))
			}
		}
	}
	if f.err != nil {
		return nil
	}
	f.objects[address] = o
	return o
}

// headerStyle is how one version of object header frames its messages.
type headerStyle struct {
	kindBytes, spareBytes int
	checksummed           bool
}

func (h headerStyle) continuation(block *cursor) *cursor {
	if h.checksummed {
		return block.f.verified(block.rest).expect("OCHK")
	}
	return block
}

func (f *File) firstBlock(address int) (*cursor, headerStyle) {
	const oldPrefix, newPrefix = 16, 6
	c := f.read(address, newPrefix)
	if len(c.rest) > 0 && c.rest[0] == 1 {
		return f.read(address+oldPrefix, f.read(address+8, 4).int(4)), headerStyle{kindBytes: 2, spareBytes: 3}
	}
	flags := c.expect("OHDR\x02").int(1)
	prefix, sizeBytes := newPrefix+when(flags&0x20, 16)+when(flags&0x10, 4), 1<<(flags&3)
	c = f.readChecked(address, prefix+sizeBytes+f.read(address+prefix, sizeBytes).int(sizeBytes))
	c.skip(prefix + sizeBytes)
	return c, headerStyle{kindBytes: 1, spareBytes: when(flags&4, 2), checksummed: true}
}

// when is the size of a field that is present only under a flag.
func when(flag, size int) int {
	if flag == 0 {
		return 0
	}
	return size
}

// message returns the first message of a kind, or nil.
func (o *Object) message(kind int) *cursor {
	if o == nil {
		return nil
	}
	for _, m := range o.messages {
		if m.kind == kind {
			return o.f.content(m)
		}
	}
	return nil
}

// content follows a shared message to the object that holds it, as a named datatype does.
func (f *File) content(m message) *cursor {
	const inSharedHeap = 1
	c := &cursor{f, m.body}
	if m.flags&sharedFlag == 0 {
		return c
	}
	if version, place := c.int(1), c.int(1); version == 1 || version == 3 && place == inSharedHeap {
		f.unsupported("a table of shared messages")
	}
	if holder := f.object(c.address(), ""); holder != nil {
		for _, held := range holder.messages {
			if held.kind == m.kind && held.flags&sharedFlag == 0 {
				return &cursor{f, held.body}
			}
		}
	}
	f.damaged("a shared message is missing")
	return &cursor{f: f}
}

// Attr returns an attribute, or nil.
func (o *Object) Attr(name string) *Dataset {
	if o == nil {
		return nil
	}
	var found *Dataset
	try := func(m message) {
		if found == nil {
			found = o.attribute(o.f.content(m), name)
		}
	}
	for _, m := range o.messages {
		if m.kind == attributeMessage {
			try(m)
		}
	}
	if c := o.message(attributeInfoMessage); c != nil {
		const idBytes = 8
		c.skip(1)
		c.skip(when(c.int(1)&1, 2))
		o.f.eachHeapObject(c.address(), c.address(), func(heap *fractalHeap, record *cursor) {
			id, flags := record.sub(idBytes), record.int(1)
			if flags&sharedFlag != 0 {
				o.f.unsupported("a table of shared messages")
			}
			try(message{body: heap.object(id)})
		})
	}
	return found
}

// attribute decodes an attribute message if it has the wanted name.
func (o *Object) attribute(c *cursor, name string) *Dataset {
	version, flags, align := c.int(1), c.int(1), 1
	nameBytes, typeBytes, spaceBytes := c.int(2), c.int(2), c.int(2)
	switch version {
	case 1:
		flags, align = 0, 8
	case 3:
		c.skip(1)
	}
	if beforeZero(c.bytes(roundUp(nameBytes, align))) != name {
		return nil
	}
	datatype := o.f.content(message{datatypeMessage, when(flags&1, sharedFlag), c.bytes(roundUp(typeBytes, align))})
	dataspace := o.f.content(message{dataspaceMessage, when(flags&2, sharedFlag), c.bytes(roundUp(spaceBytes, align))})
	d := o.f.newDataset(o.Path+"@"+name, datatype, dataspace)
	if d != nil {
		d.useInline(c.rest)
	}
	return d
}
