package engine

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Delete removes a record and all that belongs to it. A running job stops.
func (e *Engine) Delete(ctx context.Context, key string) error {
	if _, err := e.Get(ctx, key); err != nil {
		return err
	}
	// The record goes first, so that nobody sees a job or a dataset with parts missing.
	if err := e.purge(ctx, "KV_"+recordsBucket, "$KV."+recordsBucket+"."+recordKey(key)); err != nil {
		return err
	}
	e.announce(endedSubject(key), nil)
	return e.Discard(ctx, key)
}

// Discard removes the objects and results that were stored for a key with no record.
func (e *Engine) Discard(ctx context.Context, key string) error {
	if err := e.purge(ctx, "KV_"+recordsBucket, "$KV."+recordsBucket+"."+resultPrefix(key)+">"); err != nil {
		return err
	}
	objects, err := e.objects.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return err
	}
	for _, object := range objects {
		if strings.HasPrefix(object.Name, key+"/") {
			if err := e.purgeObject(ctx, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// purgeObject removes an object by the subjects that the object store's
// specification gives it. The store's own Delete would leave a marker for ever.
func (e *Engine) purgeObject(ctx context.Context, object *jetstream.ObjectInfo) error {
	return e.purge(ctx, "OBJ_"+objectsBucket,
		fmt.Sprintf("$O.%s.M.%s", objectsBucket, base64.URLEncoding.EncodeToString([]byte(object.Name))),
		fmt.Sprintf("$O.%s.C.%s", objectsBucket, object.NUID))
}

func (e *Engine) purge(ctx context.Context, streamName string, subjects ...string) error {
	stream, err := e.js.Stream(ctx, streamName)
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject)); err != nil {
			return err
		}
	}
	return nil
}
