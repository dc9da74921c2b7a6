package event

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"
	"unsafe"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

// MaxBody is the most bytes of a reply's body, before or after decompression,
// that are searched for the spec's fields.
const MaxBody = 1 << 20

// maxField keeps a body's free text out of events: the fields are short codes.
const maxField = 100

type bodyFields struct {
	state, code []byte
	retry       float64
}

// bodyReader finds the spec's fields in a JSON reply.
type bodyReader struct {
	gzip    gzip.Reader
	decoded bytes.Buffer
	field   []byte
}

func (br *bodyReader) read(spec *Spec, r *Request) bodyFields {
	body := br.decode(r.Body[:min(len(r.Body), MaxBody)], headerValue(r.ReplyHeaders, "content-encoding"))
	// gjson's own GetBytes would copy each result; nothing below outlives the call.
	text := unsafe.String(unsafe.SliceData(body), len(body))
	word := func(name string) []byte {
		value := gjson.Get(text, name).Str
		if name == "" || len(value) > maxField {
			return nil
		}
		br.field = append(br.field[:0], value...)
		return br.field
	}
	if r.Status == http.StatusTooManyRequests {
		return bodyFields{code: word(spec.CodeField), retry: gjson.Get(text, spec.RetryField).Float()}
	}
	return bodyFields{state: word(spec.StateField)}
}

// decode trusts the bytes before the header: some recorders store the decoded
// body and keep Content-Encoding. A body that is cut off yields its start.
func (br *bodyReader) decode(body, encoding []byte) []byte {
	var stream io.Reader
	var err error
	switch {
	case body[0] == '{':
		return body
	case bytes.HasPrefix(body, []byte{0x1f, 0x8b}):
		stream, err = &br.gzip, br.gzip.Reset(bytes.NewReader(body))
	case named(encoding, "deflate"):
		stream, err = zlib.NewReader(bytes.NewReader(body))
	case named(encoding, "br"):
		stream = brotli.NewReader(bytes.NewReader(body))
	case named(encoding, "zstd"):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20)); err == nil {
			defer decoder.Close()
			stream = decoder
		}
	default:
		return body
	}
	if err != nil {
		return body
	}
	br.decoded.Reset()
	if n, _ := br.decoded.ReadFrom(io.LimitReader(stream, MaxBody)); n == 0 {
		return body
	}
	return br.decoded.Bytes()
}

// retryAfter reads the wait of a 429 in seconds (RFC 9110, section 10.2.3), else takes the body's.
func retryAfter(r *Request, sent int64, inBody float64) int32 {
	seconds := inBody
	value := string(headerValue(r.ReplyHeaders, "retry-after"))
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		seconds = number
	} else if until, err := http.ParseTime(value); err == nil {
		// The server's own clock, where it is shown, is free of skew.
		from, err := http.ParseTime(string(headerValue(r.ReplyHeaders, "date")))
		if err != nil {
			from = time.UnixMicro(sent)
		}
		seconds = until.Sub(from).Seconds()
	}
	if !(seconds > 0) {
		return 0
	}
	return int32(math.Ceil(min(seconds, math.MaxInt32)))
}
