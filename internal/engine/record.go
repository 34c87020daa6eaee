package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	enginev1 "github.com/grnforge/grnforge/gen/grnforge/engine/v1"
	"github.com/grnforge/grnforge/internal/rpc"
)

// Record is the stored state of a dataset or a job. Its key is the resource's
// name, COLLECTION/ID, which callers have checked to hold no other punctuation.
type Record = enginev1.Record

func recordKey(key string) string { return "record." + strings.ReplaceAll(key, "/", ".") }

// Create stores a record whose content is in w, which it closes. If the key is
// taken, it returns the record that has it.
func (e *Engine) Create(ctx context.Context, w *Writer, resource proto.Message) (*Record, error) {
	record := &Record{Key: w.owner, CreateTime: timestamppb.Now()}
	var err error
	if record.Content, err = w.Close(); err != nil {
		return nil, err
	}
	if record.Resource, err = proto.Marshal(resource); err != nil {
		return nil, err
	}
	data, err := proto.Marshal(record)
	if err != nil {
		return nil, err
	}
	if _, err = e.records.Create(ctx, recordKey(record.GetKey()), data); errors.Is(err, jetstream.ErrKeyExists) {
		return e.Get(ctx, record.GetKey())
	}
	return record, err
}

// Get returns a record.
func (e *Engine) Get(ctx context.Context, key string) (*Record, error) {
	record, _, err := e.getRevision(ctx, key)
	return record, err
}

func (e *Engine) getRevision(ctx context.Context, key string) (*Record, uint64, error) {
	entry, err := e.records.Get(ctx, recordKey(key))
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, 0, rpc.NotFound.Errorf("%s does not exist", key)
	} else if err != nil {
		return nil, 0, err
	}
	record := &Record{}
	return record, entry.Revision(), proto.Unmarshal(entry.Value(), record)
}

// Content reads a record's content.
func (e *Engine) Content(ctx context.Context, record *Record, into proto.Message) error {
	return e.openBlob(ctx, record.GetContent())(into)
}

// List returns the records of a collection, newest first.
func (e *Engine) List(ctx context.Context, collection string) ([]*Record, error) {
	watcher, err := e.records.Watch(ctx, recordKey(collection+"/*"), jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }() // An abandoned watcher expires.
	var records []*Record
	for entry := range watcher.Updates() {
		if entry == nil { // the end of what is stored
			slices.SortFunc(records, NewestFirst)
			return records, nil
		}
		record := &Record{}
		if err := proto.Unmarshal(entry.Value(), record); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return nil, cmp.Or(ctx.Err(), errors.New("the listing broke off"))
}

// NewestFirst is the order of List.
func NewestFirst(a, b *Record) int {
	return cmp.Or(b.GetCreateTime().AsTime().Compare(a.GetCreateTime().AsTime()), strings.Compare(a.GetKey(), b.GetKey()))
}

// update applies change to a running job's record until the compare-and-swap
// succeeds, and returns the record. A job that has ended is left as it is.
func (e *Engine) update(ctx context.Context, key string, change func(*Record) error) (*Record, error) {
	for {
		record, revision, err := e.getRevision(ctx, key)
		if err != nil || record.GetOutcome() != nil {
			return record, err
		}
		if err := change(record); err != nil {
			return nil, err
		}
		subject := changedSubject(key)
		if record.GetOutcome() != nil {
			record.EndTime, subject = timestamppb.Now(), endedSubject(key)
		}
		data, err := proto.Marshal(record)
		if err != nil {
			return nil, err
		}
		if _, err = e.records.Update(ctx, recordKey(key), data, revision); err == nil {
			e.announce(subject, nil)
			return record, nil
		} else if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return nil, err
		}
	}
}
