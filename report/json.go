package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mopicheck/mopicheck/analyzer"
)

func writeJSON(w io.Writer, r *analyzer.Result, _ Options) error { return encodeJSON(w, r) }

// encodeJSON writes indented JSON in which an empty list is [], never null.
func encodeJSON[T any](w io.Writer, value T) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}
