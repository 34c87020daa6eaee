package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/client"
)

// uploader makes the dataset that a job runs on.
type uploader func(context.Context, client.Client) (*gatewayv1.Dataset, error)

// runJob takes a job from the upload of its dataset to its saved result. The inputs are the paths of all files that it reads.
func runJob(cmd *cobra.Command, running *runFlags, saving *outputFlags, inputs []string, job *gatewayv1.Job, upload uploader) error {
	start := time.Now()
	out, err := saving.open(cmd, inputs...)
	if err != nil {
		return err
	}
	defer out.discard()

	var fetched client.Fetched
	err = running.connect(cmd, func(ctx context.Context, s session) error {
		progress := newProgress(cmd.ErrOrStderr())
		defer progress.close()
		var created *gatewayv1.Job
		dataset, err := upload(ctx, s.Client)
		if err != nil {
			return err
		}
		defer func() { s.forget(ctx, created.GetName(), dataset.GetName()) }()
		job.Dataset = dataset.GetName()
		if created, err = s.CreateJob(ctx, &gatewayv1.CreateJobRequest{Job: job}); err != nil {
			return err
		}
		if err := s.Await(ctx, created.GetName(), progress.update); err != nil {
			return err
		}
		progress.close()
		fetched, err = out.save(ctx, s.Client, created.GetName())
		return err
	})
	if err == nil {
		printSummary(cmd, fetched, out.name(), time.Since(start))
		out.printTables(cmd)
	}
	return err
}
