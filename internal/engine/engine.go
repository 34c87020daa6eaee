package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"
)

// FormatVersion is the version of all that is stored: keys, subjects and messages.
const FormatVersion = "1"

const (
	queueStream   = "grnforge_queue"
	recordsBucket = "grnforge_records"
	objectsBucket = "grnforge_objects"
	versionKey    = "format-version"

	stepSubject        = "grnforge.queue.step"
	shardSubjectPrefix = "grnforge.queue.shard."

	// A message whose holder has been silent for ackWait goes to someone else.
	ackWait   = 6 * time.Second
	heartbeat = ackWait / 4

	// JetStream refuses large bursts of writes, so few objects are put at once.
	maxPuts = 4
)

// Engine is one process's handle on the queue and the stores.
type Engine struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	queue   jetstream.Stream
	records jetstream.KeyValue
	objects jetstream.ObjectStore
	puts    *semaphore.Weighted
	log     *slog.Logger
}

// Open creates the queue and the stores where they do not exist yet.
func Open(ctx context.Context, conn *nats.Conn, log *slog.Logger) (*Engine, error) {
	// A slow disk may take long to sync, and that is no failure.
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		return nil, err
	}
	e := &Engine{conn: conn, js: js, puts: semaphore.NewWeighted(maxPuts), log: log}
	if e.records, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: recordsBucket}); err != nil {
		return nil, fmt.Errorf("opening the records: %w", err)
	}
	if err := e.checkVersion(ctx); err != nil {
		return nil, err
	}
	if e.objects, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: objectsBucket}); err != nil {
		return nil, fmt.Errorf("opening the object store: %w", err)
	}
	e.queue, err = js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      queueStream,
		Subjects:  []string{stepSubject, shardSubjectPrefix + ">"},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return nil, fmt.Errorf("opening the queue: %w", err)
	}
	return e, nil
}

func (e *Engine) checkVersion(ctx context.Context) error {
	stored, err := e.records.Get(ctx, versionKey)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		_, err = e.records.PutString(ctx, versionKey, FormatVersion)
		return err
	}
	if err == nil && string(stored.Value()) != FormatVersion {
		return fmt.Errorf("the stored data have format version %s, and this grnforge reads version %s", stored.Value(), FormatVersion)
	}
	return err
}

// enqueue stores a message in the work queue.
func (e *Engine) enqueue(ctx context.Context, subject string, message proto.Message, options ...jetstream.PublishOpt) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	_, err = e.js.Publish(ctx, subject, data, options...)
	return err
}
