// Package web holds the built page, to be served or written out as a report. Its source is in src.
package web

import (
	"crypto/sha256"
	_ "embed" // for the bundle
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/proto"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

var (
	//go:embed dist/page.js
	script string
	//go:embed dist/page.css
	style string
)

// policy lets the page's own script and style run, and nothing else load.
func policy() string {
	return fmt.Sprintf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:; base-uri 'none'; form-action 'none'",
		digest(script), digest(style))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// document returns the page's text before and after the place for a report's data.
func document(policy string) (start, end string) {
	return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="` + policy + `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>grnforge</title>
<link rel="icon" href="data:,">
<style>` + style + `</style>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
`, "<script>" + script + "</script>\n"
}

// Handler serves the page, which calls the gateway at its own origin.
func Handler() http.Handler {
	rules := policy() + "; connect-src 'self'"
	page := sync.OnceValues(func() (text, tag string) {
		start, end := document(rules)
		return start + end, `"` + digest(start) + `"` // start has the script's digest
	})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		text, tag := page()
		w.Header().Set("Content-Security-Policy", rules+"; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, "index.html", time.Time{}, strings.NewReader(text))
	})
	return routes
}

// WriteReport writes the page with its data. They are packed as base64, so no name in them can be taken for markup.
func WriteReport(w io.Writer, report *gatewayv1.Report) error {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(report)
	if err != nil {
		return err
	}
	start, end := document(policy())
	var text strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	packer, err := gzip.NewWriterLevel(encoder, gzip.BestSpeed)
	if err != nil {
		return err
	}
	_, err = packer.Write(data)
	if err := errors.Join(err, packer.Close(), encoder.Close()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s<script id=\"report\" type=\"text/plain\">%s</script>\n%s", start, text.String(), end)
	return err
}
