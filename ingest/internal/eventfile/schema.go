// Package eventfile stores the event stream as Parquet or Arrow IPC, in the
// schema of docs/events.md, and reads it back, also after an engine has rewritten it.
package eventfile

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/mopicheck/mopicheck/ingest/internal/column"
)

// schemaVersion goes up when a reader of the version before would misjudge a file.
const schemaVersion = 1

// The columns, in the order in which they are written.
const (
	colVersion = iota
	colTime
	colMethod
	colHost
	colPath // the last that a file must have
	colQuery
	colObject
	colAPIUser
	colToken
	colLogin
	colClient
	colAccount
	colUserField
	colHeaders
	colUserAgent
	colIfNoneMatch
	colStatus
	colETag
	colState
	colCode
	colReason
	colRetryAfter
	colDuration
	colFile
	colLine
	colAlone
	colLost
	colResolution
	colGap
	colGapNext
	columnCount
)

var (
	textType = arrow.BinaryTypes.String
	intType  = arrow.PrimitiveTypes.Int32
)

// fields has the names of event.Schema, and four of its own.
var fields = [columnCount]arrow.Field{
	colVersion:     {Name: "schema_version", Type: intType},
	colTime:        {Name: "time", Type: arrow.FixedWidthTypes.Timestamp_us, Nullable: true},
	colMethod:      {Name: "method", Type: textType},
	colHost:        {Name: "host", Type: textType},
	colPath:        {Name: "path", Type: textType},
	colQuery:       {Name: "query", Type: textType},
	colObject:      {Name: "object", Type: textType},
	colAPIUser:     {Name: "api_user", Type: textType},
	colToken:       {Name: "token", Type: textType},
	colLogin:       {Name: "login", Type: textType},
	colClient:      {Name: "client", Type: textType},
	colAccount:     {Name: "account", Type: textType},
	colUserField:   {Name: "user_field", Type: textType},
	colHeaders:     {Name: "headers", Type: textType},
	colUserAgent:   {Name: "user_agent", Type: textType},
	colIfNoneMatch: {Name: "if_none_match", Type: textType},
	colStatus:      {Name: "status", Type: intType},
	colETag:        {Name: "etag", Type: textType},
	colState:       {Name: "state", Type: textType},
	colCode:        {Name: "error_code", Type: textType},
	colReason:      {Name: "throttle_reason", Type: textType},
	colRetryAfter:  {Name: "retry_after", Type: intType},
	colDuration:    {Name: "duration_ms", Type: intType},
	colFile:        {Name: "file", Type: textType},
	colLine:        {Name: "line", Type: arrow.PrimitiveTypes.Int64},
	colAlone:       {Name: "alone", Type: arrow.FixedWidthTypes.Boolean},
	colLost:        {Name: "lost", Type: intType},
	colResolution:  {Name: "resolution_us", Type: intType},
	colGap:         {Name: "gap", Type: textType},
	colGapNext:     {Name: "gap_next", Type: textType},
}

var schema = arrow.NewSchema(fields[:], nil)

// row is one call or one gap.
type row [columnCount]column.Cell

func kindOf(field arrow.Field) column.Kind {
	switch field.Type.ID() {
	case arrow.STRING:
		return column.Text
	case arrow.TIMESTAMP:
		return column.Time
	default:
		return column.Number
	}
}
