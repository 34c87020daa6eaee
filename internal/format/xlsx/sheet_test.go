package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/grnforge/grnforge/internal/format/xlsx"
)

// These parts use what openpyxl never writes: prefixes, runs, phonetic guides, and cells with no address.
const (
	sheet = `<x:worksheet xmlns:x="m"><x:sheetData><x:row r="2"><x:c t="s"><x:v>0</x:v></x:c>` +
		`<x:c r="C2" t="inlineStr"><x:is><x:r><x:t>a</x:t></x:r><x:r><x:t>_x0042_</x:t></x:r><x:rPh><x:t>z</x:t></x:rPh></x:is></x:c></x:row>` +
		`<x:row><x:c s="1"><x:v>42979</x:v></x:c><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c></x:row></x:sheetData></x:worksheet>`
	sharedStrings = `<sst><si><r><t>Gata</t></r><r><t>1_x</t></r><rPh><t>z</t></rPh></si></sst>`
	styles        = `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></styleSheet>`
)

func readRows(sheet, sharedStrings, styles string) (string, error) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="r/worksheet" Target="/xl/1.xml"/>` +
			`<Relationship Id="2" Type="r/sharedStrings" Target="2.xml"/><Relationship Id="3" Type="r/styles" Target="3.xml"/></Relationships>`,
		"xl/1.xml": sheet, "xl/2.xml": sharedStrings, "xl/3.xml": styles,
	} {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = part.Write([]byte(content))
	}
	_ = w.Close()
	archive, _ := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	book, err := xlsx.Open(archive)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for row, err := range book.Rows(book.Sheets[0]) {
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&text, strings.Join(row, "|"))
	}
	return text.String(), nil
}

func TestRows(t *testing.T) {
	if got, err := readRows(sheet, sharedStrings, styles); got != "\nGata1_x||aB\n2021-09-02|2|\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := readRows(strings.Split(sheet, "<x:row>")[0], sharedStrings, styles); err == nil {
		t.Error("a sheet that stops between rows was read")
	}
}

func FuzzRows(f *testing.F) {
	f.Add(sheet, sharedStrings, styles)
	f.Fuzz(func(t *testing.T, sheet, sharedStrings, styles string) {
		if text, err := readRows(sheet, sharedStrings, styles); err == nil && text != "" && !strings.Contains(sheet, "row") {
			t.Errorf("got %q from no row", text)
		}
	})
}
