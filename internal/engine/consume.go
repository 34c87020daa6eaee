package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

// retryDelay is the pause before a message whose handling failed is delivered again.
const retryDelay = 500 * time.Millisecond

// delivery is a queued message in a handler's hands.
type delivery struct {
	data []byte
	// count is 1 the first time that the message is delivered.
	count uint64
	// freeSlot lets the next message start while this one's handler only waits for the disk.
	freeSlot func()
}

// consume handles the messages of one queue, each in one of the slots, until ctx
// ends or the pulling stops. A message is acknowledged when its handler returns nil.
func (e *Engine) consume(ctx context.Context, queue string, slots *semaphore.Weighted, handle func(context.Context, delivery) error) error {
	consumer, err := ask(ctx, e, func(ctx context.Context) (jetstream.Consumer, error) {
		return e.queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable:       queue,
			FilterSubject: queuePrefix + queue + ".*",
			AckWait:       ackWait,
			MaxAckPending: -1,
			MaxWaiting:    1 << 16,
			// The queue itself drops what is acknowledged. So when a store in this process starts
			// again, a fresh consumer delivers the rest at once, and counts no earlier try against it.
			MemoryStorage: e.dir != "",
		})
	})
	if err != nil {
		return err
	}
	pulling, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(e.pulling, stop)()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for {
		// Ask only when there is room, so that a busy process leaves the message to others.
		// The slot is not held while asking, because other subjects share it.
		if slots.Acquire(pulling, 1) != nil {
			return ctx.Err()
		}
		slots.Release(1)
		message, err := e.next(pulling, consumer)
		if err != nil {
			continue
		}
		stopBeating := beat(message)
		if slots.Acquire(pulling, 1) != nil {
			stopBeating()
			_ = message.Nak() // If this is lost, ackWait does the same.
			return ctx.Err()
		}
		handlers.Go(func() {
			defer stopBeating()
			e.settle(ctx, message, sync.OnceFunc(func() { slots.Release(1) }), handle)
		})
	}
}

// next waits a short while for a message. After a fault it pauses before it returns.
func (e *Engine) next(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	wait, cancel := context.WithTimeout(ctx, ackWait)
	defer cancel()
	message, err := consumer.Next(jetstream.FetchContext(wait))
	if err != nil && wait.Err() == nil && !errors.Is(err, nats.ErrTimeout) {
		e.log.InfoContext(ctx, "cannot pull from the queue", "error", err)
		pause(ctx, retryDelay)
	}
	return message, err
}

// settle runs the handler and answers the queue. A lost answer only means one more delivery.
func (e *Engine) settle(ctx context.Context, message jetstream.Msg, freeSlot func(), handle func(context.Context, delivery) error) {
	defer freeSlot()
	metadata, err := message.Metadata()
	if err == nil {
		err = handle(ctx, delivery{data: message.Data(), count: metadata.NumDelivered, freeSlot: freeSlot})
	}
	switch {
	case err == nil:
		_ = message.Ack()
	case ctx.Err() != nil:
		_ = message.Nak()
	default:
		e.log.WarnContext(ctx, "will try again", "subject", message.Subject(), "error", err)
		_ = message.NakWithDelay(retryDelay)
	}
}

// beat tells the queue that the message is in good hands, until the returned function is called.
func beat(message jetstream.Msg) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for pause(ctx, heartbeat) {
			_ = message.InProgress()
		}
	}()
	return stop
}
