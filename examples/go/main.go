// Command go infers a network on the server at $GRNFORGE_SERVER, and prints its five best edges.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run ./examples/go EXPRESSION REGULATORS")
	}
	ctx := context.Background()
	conn := must(grpc.NewClient(os.Getenv("GRNFORGE_SERVER"), grpc.WithTransportCredentials(insecure.NewCredentials())))
	gateway := gatewayv1.NewGatewayServiceClient(conn)
	regulators := &gatewayv1.GeneList{File: &gatewayv1.File{Name: os.Args[2], Content: must(os.ReadFile(os.Args[2]))}}

	// If a Send fails, CloseAndRecv has the cause.
	upload := must(gateway.UploadDataset(ctx))
	header := &gatewayv1.FileHeader{Name: os.Args[1], ExpectedGenes: regulators}
	_ = upload.Send(&gatewayv1.UploadDatasetRequest{Content: &gatewayv1.UploadDatasetRequest_File{File: header}})
	for chunk := range slices.Chunk(must(os.ReadFile(os.Args[1])), 1<<20) {
		_ = upload.Send(&gatewayv1.UploadDatasetRequest{Content: &gatewayv1.UploadDatasetRequest_Chunk{Chunk: chunk}})
	}
	dataset := must(upload.CloseAndRecv())

	job := must(gateway.CreateJob(ctx, &gatewayv1.CreateJobRequest{Job: &gatewayv1.Job{Dataset: dataset.GetName(), Regulators: regulators}}))
	watch := must(gateway.WatchJob(ctx, &gatewayv1.WatchJobRequest{Name: job.GetName()}))
	for job.GetState() == gatewayv1.Job_STATE_RUNNING {
		job = must(watch.Recv())
	}
	must(job, status.ErrorProto(job.GetError()))

	result := must(gateway.ReadResult(ctx, &gatewayv1.ReadResultRequest{Name: job.GetName(), Top: 5}))
	var genes []string
	for message, err := result.Recv(); !errors.Is(err, io.EOF); message, err = result.Recv() {
		genes = append(genes, must(message, err).GetGenes().GetNames()...)
		edges := message.GetEdges()
		for i, regulator := range edges.GetRegulators() {
			fmt.Println(genes[regulator], genes[edges.GetTargets()[i]], edges.GetImportances()[i])
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
