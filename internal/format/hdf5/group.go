package hdf5

import (
	"maps"
	"slices"
	"strings"
)

// link leads to an object by its address, by a path, or out of the file.
type link struct {
	address  int
	path     string
	external bool
}

// Names lists a group's members in alphabetical order.
func (o *Object) Names() []string { return slices.Sorted(maps.Keys(o.members())) }

// Get returns the object at a path below a group, or nil.
func (o *Object) Get(path string) *Object {
	softLinksLeft := 16
	return o.follow(path, &softLinksLeft)
}

func (o *Object) follow(path string, softLinksLeft *int) *Object {
	if o != nil && strings.HasPrefix(path, "/") {
		o = o.f.Root
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		l, found := o.members()[name]
		switch {
		case !found:
			return nil
		case l.external:
			// Following it would let an upload name a path on the server.
			o.f.unsupported("%q links to another file, which", o.below(name))
			return nil
		case l.path == "":
			o = o.f.object(l.address, o.below(name))
		case *softLinksLeft == 0:
			o.f.damaged("the link %q leads round in a circle", o.below(name))
			return nil
		default:
			*softLinksLeft--
			o = o.follow(l.path, softLinksLeft)
		}
	}
	return o
}

func (o *Object) below(name string) string { return strings.TrimPrefix(o.Path+"/"+name, "/") }

// members gathers the links from wherever the group keeps them: a symbol table, its header or a heap.
func (o *Object) members() map[string]link {
	if o == nil {
		return nil
	}
	if o.links != nil {
		return o.links
	}
	o.links = map[string]link{}
	if c := o.message(symbolTableMessage); c != nil {
		o.addSymbols(c.address(), c.address())
	}
	for _, m := range o.messages {
		if m.kind == linkMessage {
			o.addLink(&cursor{o.f, m.body})
		}
	}
	if c := o.message(linkInfoMessage); c != nil {
		const hashBytes = 4
		c.skip(1)
		c.skip(when(c.int(1)&1, 8))
		o.f.eachHeapObject(c.address(), c.address(), func(heap *fractalHeap, record *cursor) {
			record.skip(hashBytes)
			o.addLink(&cursor{o.f, heap.object(record)})
		})
	}
	return o.links
}

func (o *Object) addLink(c *cursor) {
	const hard, soft = 0, 1
	c.skip(1)
	flags := c.int(1)
	kind := c.int(when(flags&8, 1))
	c.skip(when(flags&4, 8) + when(flags&0x10, 1))
	name := string(c.bytes(c.int(1 << (flags & 3))))
	switch kind {
	case hard:
		o.links[name] = link{address: c.address()}
	case soft:
		o.links[name] = link{address: undefined, path: string(c.bytes(c.int(2)))}
	default:
		o.links[name] = link{external: true}
	}
}

func (o *Object) addSymbols(tree, heap int) {
	const softLink, longestName = 2, 1 << 12
	f := o.f
	c := f.read(heap, 8+2*f.lengthBytes+f.offsetBytes).expect("HEAP")
	c.skip(4)
	size, _, address := c.length(), c.length(), c.address()
	names := f.read(address, size).rest
	nameAt := func(offset int) string {
		text := &cursor{f, names}
		text.skip(offset)
		return beforeZero(text.rest[:min(len(text.rest), longestName)])
	}
	seen := visits{}
	f.walkOldTree(tree, f.lengthBytes, seen, func(_ *cursor, node int) {
		head := f.read(node, 8).expect("SNOD\x01\x00")
		entries := f.read(node+8, head.int(2)*(f.lengthBytes+f.offsetBytes+24))
		for f.firstVisit(seen, node); len(entries.rest) > 0 && f.err == nil; {
			name, l, cached := nameAt(entries.length()), link{address: entries.address()}, entries.int(4)
			entries.skip(4)
			if scratch := entries.sub(16); cached == softLink {
				l.path = nameAt(scratch.int(4))
			}
			o.links[name] = l
		}
	})
}
