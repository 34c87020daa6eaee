package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	enginev1 "github.com/grnforge/grnforge/gen/grnforge/engine/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/parts"
)

// Work runs the shards of one service, by its full name, until ctx ends. It
// calls the service on conn. A running shard holds one of the slots, which all
// services of a process share.
func (e *Engine) Work(ctx context.Context, service string, conn grpc.ClientConnInterface, slots *semaphore.Weighted) error {
	w := worker{e, conn}
	return e.consume(ctx, shardQueue(service), slots, func(ctx context.Context, d delivery) error {
		shard := &enginev1.Shard{}
		if err := proto.Unmarshal(d.data, shard); err != nil {
			return err
		}
		job, start := shard.GetId().GetJob(), time.Now()
		err := traced(ctx, "shard "+shard.GetMethod(), job, func(ctx context.Context) error { return w.handle(ctx, shard, d) })
		shardSeconds.WithLabelValues(shard.GetMethod(), status.Code(err).String()).Observe(time.Since(start).Seconds())
		return e.failIfHopeless(ctx, job, "a shard of "+shard.GetMethod(), d, err)
	})
}

func shardQueue(service string) string { return strings.ReplaceAll(service, ".", "_") }

type worker struct {
	*Engine
	service grpc.ClientConnInterface
}

func (w worker) handle(ctx context.Context, shard *enginev1.Shard, d delivery) error {
	id := shard.GetId()
	ctx, stop, err := w.whileRunning(ctx, id.GetJob())
	if err != nil {
		return err
	}
	defer stop()

	result, err := w.result(ctx, id)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		result, err = w.computeAndCommit(ctx, shard, d)
	}
	if err == nil {
		err = w.enqueue(ctx, stepQueue, id.GetJob(), &enginev1.Step{Job: id.GetJob(), Finished: id, Bytes: result.GetBytes()})
	}
	if cause := context.Cause(ctx); errors.Is(cause, errEnded) {
		return nil
	} else if err != nil && cause != nil {
		return cause
	}
	return err
}

func (w worker) computeAndCommit(ctx context.Context, shard *enginev1.Shard, d delivery) (*enginev1.Blob, error) {
	// A shard that kills its worker, as by using up the memory, returns no error to count.
	if d.count > 2*maxTries {
		return nil, errors.New("its workers kept dying, perhaps for want of memory")
	}
	responses := w.newWriter(ctx, shard.GetId().GetJob())
	err := w.call(ctx, shard, responses)
	d.freeSlot()
	blob, closeErr := responses.close()
	if err = cmp.Or(err, closeErr); err != nil {
		return nil, err
	}
	data, err := proto.Marshal(blob)
	if err == nil {
		// The first attempt to get here wins. Another one's result has the same values.
		_, err = w.create(ctx, resultKey(shard.GetId()), data)
	}
	return blob, err
}

// call loads a shard's parts into the service, calls it, and writes down its responses.
func (w worker) call(ctx context.Context, shard *enginev1.Shard, responses *Writer) error {
	requestType, responseType, err := messageTypes(shard.GetMethod())
	if err != nil {
		return err
	}
	request := requestType.New().Interface()
	if err := w.openBlob(ctx, shard.GetRequest())(request); err != nil {
		return err
	}
	ctx, unpin := context.WithCancel(ctx)
	defer unpin()
	if err := w.load(ctx, request); err != nil {
		return err
	}
	stream, err := w.service.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, shard.GetMethod())
	if err != nil {
		return err
	}
	if err := stream.SendMsg(request); err != nil {
		return err
	}
	var reported time.Time
	for {
		response := responseType.New().Interface()
		if err := stream.RecvMsg(response); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if report, ok := response.(interface{ GetProgress() *typev1.Progress }); ok && report.GetProgress() != nil {
			if time.Since(reported) >= snapshotInterval {
				reported = time.Now()
				w.announce(snapshotSubject(shard.GetId().GetJob()), &enginev1.Snapshot{Id: shard.GetId(), Progress: report.GetProgress()})
			}
			continue
		}
		responses.Store(response)
		if err := responses.Append(response); err != nil {
			return err
		}
	}
}

// load gives the service the request's parts that it lacks. They stay pinned until ctx ends.
func (w worker) load(ctx context.Context, request proto.Message) error {
	var digests []string
	named := map[string]*typev1.Part{}
	for part := range parts.In(request) {
		if digest := part.GetDigest(); digest != "" && named[digest] == nil {
			digests, named[digest] = append(digests, digest), part
		}
	}
	if digests == nil {
		return nil
	}
	stream, err := typev1.NewPartServiceClient(w.service).Load(ctx)
	if err != nil {
		return err
	}
	ask := func(request *typev1.LoadRequest) (*typev1.LoadResponse, error) {
		// A failed Send says only that the stream has ended; Recv has the cause.
		if err := stream.Send(request); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return stream.Recv()
	}
	answer, err := ask(&typev1.LoadRequest{Digests: digests})
	if err != nil {
		return err
	}
	stored := partReader{engine: w.Engine}
	for _, part := range inStoredOrder(answer.GetMissing(), named) {
		data, err := stored.read(ctx, part)
		if err != nil {
			return err
		}
		if _, err := ask(&typev1.LoadRequest{Data: data}); err != nil {
			return err
		}
	}
	return nil
}

// inStoredOrder orders parts so that each chunk is read once.
func inStoredOrder(digests []string, named map[string]*typev1.Part) []*typev1.Part {
	ordered := make([]*typev1.Part, len(digests))
	for i, digest := range digests {
		ordered[i] = named[digest]
	}
	slices.SortFunc(ordered, func(a, b *typev1.Part) int {
		x, y := a.GetLocation(), b.GetLocation()
		return cmp.Or(strings.Compare(x.GetObject(), y.GetObject()), cmp.Compare(x.GetOffset(), y.GetOffset()))
	})
	return ordered
}

func messageTypes(method string) (request, response protoreflect.MessageType, err error) {
	name := protoreflect.FullName(strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", "."))
	descriptor, _ := protoregistry.GlobalFiles.FindDescriptorByName(name)
	rpcMethod, ok := descriptor.(protoreflect.MethodDescriptor)
	if !ok {
		return nil, nil, fmt.Errorf("this worker does not know %s", method)
	}
	if request, err = protoregistry.GlobalTypes.FindMessageByName(rpcMethod.Input().FullName()); err != nil {
		return nil, nil, err
	}
	response, err = protoregistry.GlobalTypes.FindMessageByName(rpcMethod.Output().FullName())
	return request, response, err
}
