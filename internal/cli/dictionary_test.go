package cli

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// columnsByHeading reads a TSV file.
func columnsByHeading(t *testing.T, path string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	headings, columns := strings.Split(lines[0], "\t"), map[string][]string{}
	for _, line := range lines[1:] {
		for i, cell := range strings.Split(line, "\t") {
			columns[headings[i]] = append(columns[headings[i]], cell)
		}
	}
	return columns
}

func cellValues(t *testing.T, cells []string) []float64 {
	t.Helper()
	values := make([]float64, len(cells))
	for i, cell := range cells {
		var err error
		if values[i], err = strconv.ParseFloat(cell, 64); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func TestDictionaryBeatsItsPaper(t *testing.T) {
	s := simulated(t, "dictionary")
	// Table 1 of the paper has 0.908 and 0.598 for 100 atoms, and no AUPR above 0.627.
	paper := s.evaluate(t, s.infer(t, "--method", "dictionary", "--set", "dictionary.preset=paper"))
	if math.Abs(paper["auroc"]-0.908) > 0.06 || math.Abs(paper["aupr"]-0.598) > 0.06 {
		t.Errorf("the paper's preset: %v", paper)
	}
	if ours := s.evaluate(t, s.infer(t, "--method", "dictionary")); ours["aupr"] < 0.8 {
		t.Errorf("the default: %v", ours)
	}
}

func TestDictionaryFindsHiddenRegulators(t *testing.T) {
	s, dir := simulated(t, "dictionary", "--samples", "100", "--hidden", "10"), t.TempDir()
	network := s.infer(t, "--method", "dictionary", "--tables", dir)
	gold, err := os.ReadFile(s.gold)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(network, "\n")[1:500] {
		if cells := strings.Split(line, "\t"); !strings.Contains(string(gold), cells[0]+"\t"+cells[1]+"\t"+cells[3]+"\n") {
			t.Fatalf("%q is not a planted edge with its sign", line)
		}
	}
	atoms, activities := columnsByHeading(t, filepath.Join(dir, "atoms.tsv")), columnsByHeading(t, filepath.Join(dir, "atom-activities.tsv"))
	members, genes := columnsByHeading(t, filepath.Join(dir, "atom-genes.tsv")), columnsByHeading(t, s.expression)
	for name, values := range columnsByHeading(t, filepath.Join(filepath.Dir(s.gold), "hidden.tsv")) {
		correlation := func(atom string, with []string) float64 {
			return stat.Correlation(cellValues(t, activities[atom]), cellValues(t, with), nil)
		}
		i := slices.IndexFunc(atoms["atom"], func(atom string) bool { return math.Abs(correlation(atom, values)) > 0.9 })
		if i < 0 || atoms["status"][i] != "unmatched" {
			t.Fatalf("%s is not an unmatched atom", name)
		}
		first := slices.Index(members["atom"], atoms["atom"][i])
		if r := correlation(atoms["atom"][i], genes[members["gene"][first]]); math.Abs(r-cellValues(t, members["coefficient"])[first]) > 0.2 {
			t.Errorf("%s: its first gene has r = %.2f, but the coefficient %s", name, r, members["coefficient"][first])
		}
	}
	if restarts := slices.Compact(columnsByHeading(t, filepath.Join(dir, "dictionary-errors.tsv"))["restart"]); len(restarts) != 8 {
		t.Errorf("got the errors of restarts %v", restarts)
	}
}

func TestDictionaryOptions(t *testing.T) {
	s := simulated(t, "dictionary", "--regulators", "10", "--targets", "190")
	network := s.infer(t, "--method", "dictionary", "--threads", "1")
	if network != s.infer(t, "--method", "dictionary", "--threads", "2") || network == s.infer(t, "--method", "dictionary", "--seed", "5") {
		t.Error("the network must depend on the seed, and not on the threads")
	}

	paper := []string{"--method", "dictionary", "--set", "dictionary.preset=paper"}
	all, cut := s.infer(t, paper...), s.infer(t, append(paper, "--set", "dictionary.cutoff=0.8")...)
	importances := cellValues(t, columnsByHeading(t, write(t, "all.tsv", all))["importance"])
	if want := slices.IndexFunc(importances, func(v float64) bool { return v < 0.8 }); !strings.HasPrefix(all, cut) || strings.Count(cut, "\n")-1 != want {
		t.Errorf("the cut-off kept %d edges, want the first %d", strings.Count(cut, "\n")-1, want)
	}

	unlisted, notes := run(t, "infer", s.expression, "--method", "dictionary")
	if figures := s.evaluate(t, unlisted); figures["aupr"] < 0.7 || !strings.Contains(notes, "list the regulators") {
		t.Errorf("with no list of regulators: %v, %s", figures, notes)
	}
	refused(t, "dictionary.atoms must be from 1 to 200", "infer", s.expression, "--method", "dictionary", "--set", "dictionary.atoms=5000")
	refused(t, "dictionary.sparsity must be from 1 to 19", "infer", s.expression, "--method", "dictionary", "--set", "dictionary.sparsity=21")
}
