package event

import "github.com/apache/arrow/go/v17/arrow"

// The text columns, in schema order. Those of one part of an Event stand together.
const (
	colFile = iota
	colMethod
	colHost
	colPath
	colQuery
	colAPIUser
	colToken
	colLogin
	colClient
	colAccount
	colUserField
	colHeaders
	colUserAgent
	colIfNoneMatch
	colETag
	colState
	colCode
	colReason
	textColumns
)

// The number columns, which follow the text columns.
const (
	colTime = textColumns + iota
	colLine
	colDuration
	colStatus
	colRetryAfter
	colResolution
	colLost
	colAlone
)

var textNames = [textColumns]string{
	"file", "method", "host", "path", "query",
	"api_user", "token", "login", "client", "account", "user_field", "headers", "user_agent",
	"if_none_match", "etag", "state", "error_code", "throttle_reason",
}

var textType = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint16, ValueType: arrow.BinaryTypes.String}

var schema = func() *arrow.Schema {
	var fields []arrow.Field
	for _, name := range textNames {
		fields = append(fields, arrow.Field{Name: name, Type: textType})
	}
	number := arrow.PrimitiveTypes
	return arrow.NewSchema(append(fields,
		arrow.Field{Name: "time", Type: arrow.FixedWidthTypes.Timestamp_us},
		arrow.Field{Name: "line", Type: number.Int64},
		arrow.Field{Name: "duration_ms", Type: number.Int32},
		arrow.Field{Name: "status", Type: number.Int16},
		arrow.Field{Name: "retry_after", Type: number.Int32},
		arrow.Field{Name: "resolution_us", Type: number.Int32},
		arrow.Field{Name: "lost", Type: number.Int8},
		arrow.Field{Name: "alone", Type: number.Int8},
	), nil)
}()

// Schema returns the schema of every [Batch]. Text is dictionary-encoded, with
// dictionaries local to a batch, and nothing is null.
func Schema() *arrow.Schema { return schema }
