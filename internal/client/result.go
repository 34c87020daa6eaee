package client

import (
	"context"
	"errors"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/format"
	"github.com/grnforge/grnforge/internal/network"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
)

// Fetched tells what Fetch has read.
type Fetched struct {
	Summary *gatewayv1.Summary
	// Edges counts those that were written.
	Edges int
}

// Fetch streams a job's network to a writer, which it opens once the gene names are known, and closes.
func (c Client) Fetch(ctx context.Context, request *gatewayv1.ReadResultRequest, open func(genes []string, further []network.Column) (format.NetworkWriter, error)) (Fetched, error) {
	var fetched Fetched
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.ReadResult(ctx, request)
	if err != nil {
		return fetched, err
	}
	var genes []string
	var w format.NetworkWriter
	for response, err := range rpc.Messages(stream) {
		switch content := response.GetContent().(type) {
		case *gatewayv1.ReadResultResponse_Summary:
			fetched.Summary = content.Summary
		case *gatewayv1.ReadResultResponse_Genes:
			genes = append(genes, content.Genes.GetNames()...)
		case *gatewayv1.ReadResultResponse_Edges:
			if w == nil {
				w, err = open(genes, columnsOf(fetched.Summary))
			}
			if err == nil {
				edges := parts.EdgesOf(content.Edges)
				fetched.Edges += edges.Len()
				err = w.Write(edges)
			}
		}
		if err != nil {
			return fetched, err
		}
	}
	if w == nil {
		return fetched, errors.New("the server sent no edges")
	}
	return fetched, w.Close()
}

func columnsOf(summary *gatewayv1.Summary) []network.Column {
	var columns []network.Column
	for _, column := range summary.GetColumns() {
		columns = append(columns, network.Column{Name: column.GetName(), Labels: column.GetLabels()})
	}
	return columns
}
