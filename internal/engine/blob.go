package engine

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	enginev1 "github.com/grnforge/grnforge/gen/grnforge/engine/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
)

const (
	// inlineBytes of a blob's parts stay inline, and as many of the blob itself, so small jobs need no objects.
	inlineBytes = 24 << 10
	// chunkBytes leaves room for headers in a message of 1 MiB.
	chunkBytes = 1000 << 10
	// statusTooManyRequests is JetStream's answer to a burst of writes.
	statusTooManyRequests = 429
)

// Writer stores a sequence of messages as a blob. The bytes of the parts in
// them are stored apart, so that a plan can pass them on without reading them.
type Writer struct {
	engine *Engine
	ctx    context.Context
	owner  string
	puts   *errgroup.Group

	blob     enginev1.Blob
	messages bytes.Buffer
	inlined  int
	// Small parts share an object, because each object costs two synced writes.
	pack     []byte
	packName string
}

// NewWriter starts a blob that is deleted with the record of the given key.
func (e *Engine) NewWriter(ctx context.Context, owner string) *Writer {
	puts, ctx := errgroup.WithContext(ctx)
	puts.SetLimit(maxPuts)
	return &Writer{engine: e, ctx: ctx, owner: owner, puts: puts}
}

// Store replaces the inline parts of a message by names of stored ones.
func (w *Writer) Store(message proto.Message) {
	for part := range partsIn(message) {
		data := part.GetData()
		if w.inlined+len(data) <= inlineBytes {
			w.inlined += len(data)
			continue
		}
		part.Content, part.Location = &typev1.Part_Digest{Digest: parts.Digest(data)}, w.add(data)
	}
}

// Append adds a message to the blob as it is.
func (w *Writer) Append(message proto.Message) error {
	if _, err := protodelim.MarshalTo(&w.messages, message); err != nil {
		return err
	}
	for w.messages.Len() >= parts.UsualBytes {
		w.cut(parts.UsualBytes)
	}
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return nil
}

// Close waits until everything is stored, and returns the blob.
func (w *Writer) Close() (*enginev1.Blob, error) {
	if w.messages.Len() > inlineBytes {
		w.cut(w.messages.Len())
	} else if w.messages.Len() > 0 {
		w.blob.Parts = append(w.blob.Parts, parts.Inline(w.messages.Bytes()))
	}
	w.flush()
	return &w.blob, w.puts.Wait()
}

// Wait lets the writes that have begun end, so that a blob that was given up can be discarded whole.
func (w *Writer) Wait() { _ = w.puts.Wait() }

func (w *Writer) cut(size int) {
	w.blob.Parts = append(w.blob.Parts, &typev1.Part{Location: w.add(w.messages.Next(size))})
}

func (w *Writer) add(data []byte) *typev1.Location {
	if len(w.pack)+len(data) > parts.UsualBytes {
		w.flush()
	}
	if w.pack == nil {
		w.packName = w.owner + "/" + rand.Text()
	}
	location := &typev1.Location{Object: w.packName, Offset: int64(len(w.pack)), Size: int64(len(data))}
	w.pack = append(w.pack, data...)
	return location
}

func (w *Writer) flush() {
	if name, data := w.packName, w.pack; data != nil {
		w.puts.Go(func() error { return w.engine.put(w.ctx, name, data) })
	}
	w.pack = nil
}

// writeBlob stores one message as it is.
func (e *Engine) writeBlob(ctx context.Context, owner string, message proto.Message) (*enginev1.Blob, error) {
	w := e.NewWriter(ctx, owner)
	if err := w.Append(message); err != nil {
		return nil, err
	}
	return w.Close()
}

func (e *Engine) put(ctx context.Context, name string, data []byte) error {
	if err := e.puts.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.puts.Release(1)
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(len(data), chunkBytes))}}
	for {
		_, err := e.objects.Put(ctx, meta, bytes.NewReader(data))
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		if !refused || refusal.Code != statusTooManyRequests || !pause(ctx, retryDelay) {
			return err
		}
	}
}

// partReader reads stored parts. It remembers the last object, which neighbouring parts share.
type partReader struct {
	engine *Engine
	name   string
	object []byte
}

func (r *partReader) read(ctx context.Context, part *typev1.Part) ([]byte, error) {
	at := part.GetLocation()
	if at == nil {
		return part.GetData(), nil
	}
	if at.GetObject() != r.name {
		object, err := r.engine.get(ctx, at.GetObject())
		if err != nil {
			return nil, err
		}
		r.name, r.object = at.GetObject(), object
	}
	return r.object[at.GetOffset() : at.GetOffset()+at.GetSize()], nil
}

func (e *Engine) get(ctx context.Context, name string) ([]byte, error) {
	object, err := e.objects.Get(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, rpc.NotFound.Errorf("the data were deleted while they were in use")
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	defer object.Close()
	info, err := object.Info()
	if err != nil {
		return nil, err
	}
	// Reading on to the end is what makes the store check the object's digest.
	data := bytes.NewBuffer(make([]byte, 0, info.Size+bytes.MinRead))
	if _, err := data.ReadFrom(object); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return data.Bytes(), nil
}

// blobReader reads the bytes of a blob's parts, one part at a time.
type blobReader struct {
	partReader
	ctx  context.Context
	next []*typev1.Part
	rest []byte
}

func (r *blobReader) Read(p []byte) (n int, err error) {
	for len(r.rest) == 0 {
		if len(r.next) == 0 {
			return 0, io.EOF
		}
		if r.rest, err = r.read(r.ctx, r.next[0]); err != nil {
			return 0, err
		}
		r.next = r.next[1:]
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// openBlob returns a function that reads the blob's next message, and gives io.EOF after the last.
func (e *Engine) openBlob(ctx context.Context, blob *enginev1.Blob) func(proto.Message) error {
	r := bufio.NewReader(&blobReader{partReader: partReader{engine: e}, ctx: ctx, next: blob.GetParts()})
	return func(into proto.Message) error {
		return protodelim.UnmarshalOptions{MaxSize: -1}.UnmarshalFrom(r, into)
	}
}

// partsIn yields every part in a message, at any depth.
func partsIn(message proto.Message) iter.Seq[*typev1.Part] {
	return func(yield func(*typev1.Part) bool) { walkParts(message.ProtoReflect(), yield) }
}

func walkParts(message protoreflect.Message, yield func(*typev1.Part) bool) bool {
	if part, ok := message.Interface().(*typev1.Part); ok {
		return yield(part)
	}
	more := true
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := 0; more && i < value.List().Len(); i++ {
				more = walkParts(value.List().Get(i).Message(), yield)
			}
		default:
			more = walkParts(value.Message(), yield)
		}
		return more
	})
	return more
}
