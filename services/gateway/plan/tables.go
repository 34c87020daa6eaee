package plan

import (
	"context"

	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
)

const cellsPerMessage = 1 << 16

// Tables sends the further tables of a finished job, in runs of rows.
func (p *Plan) Tables(ctx context.Context, results engine.Results, send func(*typev1.Table) error) error {
	if len(p.tables) == 0 {
		return nil
	}
	data, err := p.data(ctx, results)
	if err != nil {
		return err
	}
	for _, tables := range p.tables {
		if err := tables(ctx, results, data, func(table *typev1.Table) error { return sendRuns(table, send) }); err != nil {
			return err
		}
	}
	return nil
}

func sendRuns(table *typev1.Table, send func(*typev1.Table) error) error {
	first := table.GetColumns()[0]
	rows, size := len(first.GetTexts())+len(first.GetNumbers()), max(1, cellsPerMessage/len(table.GetColumns()))
	for lo := 0; lo == 0 || lo < rows; lo += size {
		run := &typev1.Table{Name: table.GetName()}
		for _, c := range table.GetColumns() {
			run.Columns = append(run.Columns, &typev1.Column{Name: c.GetName(), Texts: upTo(c.GetTexts(), lo, size), Numbers: upTo(c.GetNumbers(), lo, size)})
		}
		if err := send(run); err != nil {
			return err
		}
	}
	return nil
}

func upTo[T any](cells []T, lo, size int) []T {
	return cells[min(lo, len(cells)):min(lo+size, len(cells))]
}

func texts(name string, cells []string) *typev1.Column {
	return &typev1.Column{Name: name, Texts: cells}
}

func numbers[T int32 | uint32 | int | float32 | float64](name string, cells []T) *typev1.Column {
	column := &typev1.Column{Name: name, Numbers: make([]float64, len(cells))}
	for i, cell := range cells {
		column.Numbers[i] = float64(cell)
	}
	return column
}
