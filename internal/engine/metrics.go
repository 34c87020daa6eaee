package engine

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

var (
	shardSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "grnforge_shard_seconds", Help: "The time of each try of a shard.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 9),
	}, []string{"method", "code"})
	endedJobs    = promauto.NewCounterVec(prometheus.CounterOpts{Name: "grnforge_jobs_ended_total", Help: "The jobs that this process ended."}, []string{"code"})
	storedBytes  = promauto.NewCounter(prometheus.CounterOpts{Name: "grnforge_stored_bytes_total", Help: "The bulk data written to the store."})
	fetchedBytes = promauto.NewCounter(prometheus.CounterOpts{Name: "grnforge_fetched_bytes_total", Help: "The bulk data read from the store."})
	workerSlots  = promauto.NewGaugeVec(prometheus.GaugeOpts{Name: "grnforge_worker_slots", Help: "The shards that the live workers can run at once."}, []string{"service"})
)

// traced runs the handling of a queued message as a span of the trace in which its job was created.
func traced(ctx context.Context, name string, job *Ref, handle func(context.Context) error) error {
	ctx = otel.GetTextMapPropagator().Extract(ctx, propagation.MapCarrier(job.GetTrace()))
	ctx, span := otel.Tracer("grnforge").Start(ctx, name,
		trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(attribute.String("job", job.GetKey())))
	defer span.End()
	err := handle(ctx)
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	return err
}
