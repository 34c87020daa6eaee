package gateway

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"math"
	"slices"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/expression"
	"github.com/grnforge/grnforge/internal/format"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
)

var orientations = map[gatewayv1.GenesIn]format.Orientation{
	gatewayv1.GenesIn_GENES_IN_ROWS:    format.GenesInRows,
	gatewayv1.GenesIn_GENES_IN_COLUMNS: format.GenesInColumns,
}

// incoming is a dataset whose blocks may still be on their way.
type incoming struct {
	name    string
	labels  *gatewayv1.Labels
	samples int
	blocks  iter.Seq2[matrix.Matrix, error]
}

// UploadDataset stores a file or a packed matrix as a dataset.
func (s Server) UploadDataset(stream gatewayv1.GatewayService_UploadDatasetServer) error {
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var in *incoming
	switch header := first.GetContent().(type) {
	case *gatewayv1.UploadDatasetRequest_File:
		in, err = receiveFile(header.File, stream)
	case *gatewayv1.UploadDatasetRequest_Matrix:
		in, err = receiveMatrix(header.Matrix, stream)
	default:
		err = rpc.InvalidRequest.Errorf("an upload starts with a file or a matrix header")
	}
	if err != nil {
		return err
	}
	dataset, err := s.createDataset(stream.Context(), in.store)
	if err != nil {
		return err
	}
	return stream.SendAndClose(dataset)
}

func (in *incoming) store(w *engine.Writer) (*gatewayv1.Dataset, error) {
	var blocks []*typev1.Block
	for rows, err := range in.blocks {
		if err != nil {
			return nil, err
		}
		for block := range parts.Blocks(rows) {
			w.Store(block)
			blocks = append(blocks, block)
		}
	}
	stored := &gatewayv1.StoredDataset{Labels: in.labels, Expression: parts.Join(in.samples, blocks)}
	return &gatewayv1.Dataset{DisplayName: in.name, Genes: stored.GetExpression().GetRows(), Samples: int32(in.samples)}, w.Append(stored)
}

func receiveFile(header *gatewayv1.FileHeader, stream gatewayv1.GatewayService_UploadDatasetServer) (*incoming, error) {
	hints, err := namesIn(header.GetExpectedGenes())
	if err != nil {
		return nil, err
	}
	name := cmp.Or(header.GetName(), "the upload")
	table, err := format.ReadExpression(name, readChunks(stream.Recv), format.ReadOptions{GenesIn: orientations[header.GetGenesIn()], Hints: hints})
	if err != nil {
		return nil, badFile(err)
	}
	return &incoming{
		name:    name,
		labels:  &gatewayv1.Labels{Genes: table.Genes, Samples: table.Samples, Series: table.Series, Times: table.Times},
		samples: table.Values.Cols,
		blocks:  func(yield func(matrix.Matrix, error) bool) { yield(table.Values, nil) },
	}, nil
}

func receiveMatrix(header *gatewayv1.MatrixHeader, stream gatewayv1.GatewayService_UploadDatasetServer) (*incoming, error) {
	in := &incoming{name: cmp.Or(header.GetName(), "the upload"), labels: header.GetLabels(), samples: int(header.GetSamples())}
	if err := in.checkLabels(); err != nil {
		return nil, err
	}
	in.blocks = func(yield func(matrix.Matrix, error) bool) {
		genes, received := len(in.labels.GetGenes()), 0
		for request, err := range rpc.Messages(stream) {
			var rows []matrix.Row
			if err == nil {
				rows, err = in.decode(request.GetBlock(), received)
			}
			if !yield(matrix.Matrix{Cols: in.samples, Rows: rows}, err) {
				return
			}
			received += len(rows)
		}
		if received < genes {
			yield(matrix.Matrix{}, rpc.BadMatrix.Errorf("%s: the blocks hold %d genes, and the labels name %d", in.name, received, genes))
		}
	}
	return in, nil
}

// decode checks the block that follows the first genes.
func (in *incoming) decode(block *typev1.Block, first int) ([]matrix.Row, error) {
	genes := in.labels.GetGenes()
	if block == nil || block.GetPart().GetDigest() != "" {
		return nil, rpc.InvalidRequest.Errorf("only blocks with inline bytes may follow a matrix header")
	}
	if first+int(block.GetRows()) > len(genes) {
		return nil, rpc.BadMatrix.Errorf("%s: the blocks hold more than the %d genes that the labels name", in.name, len(genes))
	}
	rows, err := parts.DecodeRows(block, block.GetPart().GetData(), in.samples, 0, int(block.GetRows()))
	if err != nil {
		return nil, rpc.BadMatrix.Errorf("%s: the block that starts with gene %q: %v", in.name, genes[first], err)
	}
	return rows, nil
}

func (in *incoming) checkLabels() error {
	l := in.labels
	if n := len(l.GetGenes()); n == 0 || n > expression.MaxGenes {
		return rpc.BadMatrix.Errorf("%s: got %d genes, want 1 to %d", in.name, n, expression.MaxGenes)
	}
	for _, n := range []int{len(l.GetSamples()), len(l.GetSeries()), len(l.GetTimes())} {
		if n != 0 && n != in.samples {
			return rpc.BadMatrix.Errorf("%s: a list of sample labels has %d entries, for %d samples", in.name, n, in.samples)
		}
	}
	if slices.ContainsFunc(l.GetTimes(), func(t float64) bool { return math.IsInf(t, 0) }) {
		return rpc.BadMatrix.Errorf("%s: a sample's time is infinite", in.name)
	}
	seen := make(map[string]bool, len(l.GetGenes()))
	for row, gene := range l.GetGenes() {
		if gene == "" || seen[gene] {
			return rpc.BadMatrix.Errorf("%s: the name of gene %d, %q, is empty or repeated", in.name, row, gene)
		}
		seen[gene] = true
	}
	return nil
}
