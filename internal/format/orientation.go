package format

import "slices"

// Orientation says which way a table lies.
type Orientation int

// The ways that a table can lie.
const (
	// Unknown leaves the orientation to the evidence in the file.
	Unknown Orientation = iota
	// GenesInRows has a row for each gene and a column for each sample.
	GenesInRows
	// GenesInColumns has a column for each gene and a row for each sample.
	GenesInColumns
)

// nouns returns what a row and a column are, for messages.
func (o Orientation) nouns() (row, column string) {
	switch o {
	case GenesInRows:
		return "gene", "sample"
	case GenesInColumns:
		return "sample", "gene"
	default:
		return "row", "column"
	}
}

// fixedOrientation returns the orientation that is settled before any row is read.
func (l layout) fixedOrientation(given Orientation) Orientation {
	if given == Unknown && (l.label == absent || l.series != absent || l.time != absent) {
		return GenesInColumns
	}
	return given
}

// orientationOf weighs the evidence in a table's labels, strongest first.
func orientationOf(corner string, rows, columns []string, hints map[string]bool) Orientation {
	hinted := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hints[name] })
	}
	// Row numbers are no names, though they match regulators that are given as Entrez identifiers.
	numberedRows, numberedColumns := isRowNumbers(rows), isRowNumbers(columns)
	if o := oneOf(hinted(rows) && !numberedRows, hinted(columns) && !numberedColumns); o != Unknown {
		return o
	}
	if o := oneOf(geneHeadings.has(corner), sampleHeadings.has(corner)); o != Unknown {
		return o
	}
	if o := oneOf(areGenes(rows) || areSamples(columns), areGenes(columns) || areSamples(rows)); o != Unknown {
		return o
	}
	return oneOf(numberedColumns, numberedRows)
}

// oneOf is Unknown when the evidence points both ways, or neither.
func oneOf(genesInRows, genesInColumns bool) Orientation {
	switch {
	case genesInRows == genesInColumns:
		return Unknown
	case genesInRows:
		return GenesInRows
	}
	return GenesInColumns
}

// labelsMatched bounds how many labels are matched against patterns.
const labelsMatched = 200

func areGenes(labels []string) bool {
	return most(labels[:min(len(labels), labelsMatched)], geneLabel.MatchString) || count(labels, commonGenes.has) >= 2
}

func areSamples(labels []string) bool {
	return most(labels[:min(len(labels), labelsMatched)], sampleLabel.MatchString)
}
