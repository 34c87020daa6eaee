package xlsx

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// readStyles learns which styles show a number as a date: that is all that is left of a gene like SEPT2.
func (w *Workbook) readStyles(part string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	// The built-in formats of dates, the East Asian ones included.
	dates := map[int]bool{14: true, 15: true, 16: true, 17: true, 22: true, 30: true, 31: true, 56: true, 57: true, 58: true}
	for _, custom := range styles.Custom {
		code := strings.ToLower(literals().ReplaceAllString(custom.Code, ""))
		dates[custom.ID] = strings.ContainsAny(code, "dy") && code != "standard" || strings.Contains(code, "mmm")
	}
	for _, style := range styles.Cells {
		w.isDate = append(w.isDate, dates[style.ID])
	}
	return err
}

// literals matches the parts of a number format that are shown as they are, and its colours.
var literals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`) })

// date spells a count of days.
func (w *Workbook) date(days string) string {
	const lastDay = 2958465 // of the year 9999
	n, err := strconv.ParseFloat(days, 64)
	if err != nil || !(n >= 0 && n <= lastDay) {
		return days
	}
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return start.AddDate(0, 0, int(n)).Format(time.DateOnly)
}
