package gateway

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
)

// createDataset stores what fill writes: the parts, and last a StoredDataset. Nothing is kept if it fails.
func (s Server) createDataset(ctx context.Context, fill func(*engine.Writer) (*gatewayv1.Dataset, error)) (*gatewayv1.Dataset, error) {
	key := newName(datasets)
	w := s.Engine.NewWriter(ctx, key)
	var record *engine.Record
	dataset, err := fill(w)
	if err == nil {
		record, err = s.Engine.Create(ctx, w, dataset)
	}
	if err != nil {
		w.Wait()
		return nil, errors.Join(err, s.Engine.Discard(context.WithoutCancel(ctx), key))
	}
	return datasetOf(record)
}

// GetDataset returns a dataset.
func (s Server) GetDataset(ctx context.Context, request *gatewayv1.GetDatasetRequest) (*gatewayv1.Dataset, error) {
	record, err := s.Engine.Get(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	return datasetOf(record)
}

// ListDatasets returns a page of datasets.
func (s Server) ListDatasets(ctx context.Context, request *gatewayv1.ListDatasetsRequest) (*gatewayv1.ListDatasetsResponse, error) {
	found, token, err := page(ctx, s.Engine, datasets, request, datasetOf)
	return &gatewayv1.ListDatasetsResponse{Datasets: found, NextPageToken: token}, err
}

// DeleteDataset deletes a dataset.
func (s Server) DeleteDataset(ctx context.Context, request *gatewayv1.DeleteDatasetRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Engine.Delete(ctx, request.GetName())
}

func datasetOf(record *engine.Record) (*gatewayv1.Dataset, error) {
	dataset := &gatewayv1.Dataset{}
	err := proto.Unmarshal(record.GetResource(), dataset)
	dataset.Name, dataset.CreateTime = record.GetKey(), record.GetCreateTime()
	return dataset, err
}
