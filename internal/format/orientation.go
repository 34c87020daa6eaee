package format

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
	if given == Unknown && (l.label == absent || l.ofSamples) {
		return GenesInColumns
	}
	return given
}

// orientation weighs the evidence in the rows that have been read.
func (l layout) orientation(hints nameSet) Orientation {
	rows := l.texts[l.label].cells
	if hinted(l.names, hints) == 0 { // the regulators may go by a second name
		for _, c := range l.texts {
			if !sampleAnnotationHeadings.has(c.heading) && hinted(c.cells, hints) > hinted(rows, hints) {
				rows = c.cells
			}
		}
	}
	return orientationOf(l.texts[l.label].heading, rows, l.names, hints)
}

// hinted counts the different names that are expected. Row numbers are no names, though they match Entrez identifiers.
func hinted(names []string, hints nameSet) int {
	if len(hints) == 0 || isRowNumbers(names) {
		return 0
	}
	found := map[string]bool{}
	for _, name := range names {
		if hints.has(name) {
			found[name] = true
		}
	}
	return len(found)
}

// orientationOf weighs the evidence in a table's labels, strongest first.
func orientationOf(corner string, rows, columns []string, hints nameSet) Orientation {
	inRows, inColumns := hinted(rows, hints), hinted(columns, hints)
	// A few samples may be named after the gene that was knocked out in them.
	const clearly = 4
	if o := oneOf(inRows > clearly*inColumns, inColumns > clearly*inRows); o != Unknown {
		return o
	}
	if o := oneOf(geneHeadings.has(corner), sampleHeadings.has(corner)); o != Unknown {
		return o
	}
	if o := oneOf(areGenes(rows) || areSamples(columns), areGenes(columns) || areSamples(rows)); o != Unknown {
		return o
	}
	if o := oneOf(areReplicateTimes(columns), areReplicateTimes(rows)); o != Unknown {
		return o
	}
	return oneOf(isRowNumbers(columns), isRowNumbers(rows))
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

// areReplicateTimes tells numbers that mostly repeat. Numeric identifiers of genes repeat only here and there.
func areReplicateTimes(labels []string) bool {
	distinct := map[string]bool{}
	for _, label := range labels {
		distinct[label] = true
	}
	return len(labels) > 0 && len(labels) <= labelsMatched && 2*len(distinct) <= len(labels) && all(labels, isNumber)
}
