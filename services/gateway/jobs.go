package gateway

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/rpc"
)

// GetJob returns a job.
func (s Server) GetJob(ctx context.Context, request *gatewayv1.GetJobRequest) (*gatewayv1.Job, error) {
	record, err := s.Engine.Get(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	return jobOf(record)
}

// ListJobs returns a page of jobs.
func (s Server) ListJobs(ctx context.Context, request *gatewayv1.ListJobsRequest) (*gatewayv1.ListJobsResponse, error) {
	found, token, err := page(ctx, s.Engine, jobs, request, jobOf)
	return &gatewayv1.ListJobsResponse{Jobs: found, NextPageToken: token}, err
}

// WatchJob streams a job until it has ended.
func (s Server) WatchJob(request *gatewayv1.WatchJobRequest, stream gatewayv1.GatewayService_WatchJobServer) error {
	return s.Engine.Watch(stream.Context(), request.GetName(), func(record *engine.Record, progress engine.Progress) error {
		job, err := jobWithProgress(record, progress)
		if err != nil {
			return err
		}
		return stream.Send(job)
	})
}

// CancelJob ends a running job.
func (s Server) CancelJob(ctx context.Context, request *gatewayv1.CancelJobRequest) (*gatewayv1.Job, error) {
	record, err := s.Engine.End(ctx, request.GetName(), rpc.Cancelled.Errorf("the job was cancelled"))
	if err != nil {
		return nil, err
	}
	return jobOf(record)
}

// DeleteJob deletes a job and its result.
func (s Server) DeleteJob(ctx context.Context, request *gatewayv1.DeleteJobRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Engine.Delete(ctx, request.GetName())
}

func jobOf(record *engine.Record) (*gatewayv1.Job, error) {
	return jobWithProgress(record, engine.ProgressOf(record))
}

func jobWithProgress(record *engine.Record, progress engine.Progress) (*gatewayv1.Job, error) {
	job := &gatewayv1.Job{}
	if err := proto.Unmarshal(record.GetResource(), job); err != nil {
		return nil, err
	}
	job.Name, job.CreateTime, job.EndTime = record.GetKey(), record.GetCreateTime(), record.GetEndTime()
	job.Progress = &gatewayv1.JobProgress{Fraction: progress.Fraction}
	switch outcome := record.GetOutcome(); {
	case outcome == nil:
		job.State = gatewayv1.Job_STATE_RUNNING
		job.Progress.Stage, job.Progress.Note = progress.Stage, progress.Note
		job.Progress.TimeLeft = timeLeft(time.Since(record.GetCreateTime().AsTime()), progress.Fraction)
	case codes.Code(outcome.GetCode()) == codes.OK:
		job.State = gatewayv1.Job_STATE_SUCCEEDED
	case codes.Code(outcome.GetCode()) == codes.Canceled:
		job.State, job.Error = gatewayv1.Job_STATE_CANCELLED, outcome
	default:
		job.State, job.Error = gatewayv1.Job_STATE_FAILED, outcome
	}
	return job, nil
}

// timeLeft assumes that the job keeps its pace. The first hundredth says too little about that.
func timeLeft(elapsed time.Duration, fraction float64) *durationpb.Duration {
	if fraction < 0.01 {
		return nil
	}
	return durationpb.New(time.Duration(float64(elapsed) * (1 - fraction) / fraction))
}
