package column

import (
	"github.com/apache/arrow/go/v17/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Places of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader       = 2
	schemaFields        = 1
	schemaMetadata      = 2
	fieldChildren       = 5
	fieldMetadata       = 6
	dictionaryData      = 1
	batchVariadicCounts = 4
)

// checkCounts bounds the counts in a message from which the library sizes slices, past its allocator.
func checkCounts(kind ipc.MessageType, metadata []byte) error {
	header := flat{flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}}.child(messageHeader)
	switch kind {
	case ipc.MessageSchema:
		if left := maxFields; !header.fits(schemaFields, schemaMetadata, &left) {
			return errFields
		}
		return nil
	case ipc.MessageDictionaryBatch:
		header = header.child(dictionaryData)
	case ipc.MessageRecordBatch:
	default:
		return ErrDamaged
	}
	start, count := header.vector(batchVariadicCounts)
	for i := range count {
		if header.GetUint64(start+8*i) > uint64(len(metadata)) {
			return ErrDamaged
		}
	}
	return nil
}

// flat is a FlatBuffers table. It panics where an offset leads outside the message.
type flat struct{ flatbuffers.Table }

func (t flat) offset(field flatbuffers.VOffsetT) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(4 + 2*field))
}

func (t flat) at(pointer flatbuffers.UOffsetT) flat {
	return flat{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pointer)}}
}

func (t flat) child(field flatbuffers.VOffsetT) flat { return t.at(t.Pos + t.offset(field)) }

func (t flat) vector(field flatbuffers.VOffsetT) (start, count flatbuffers.UOffsetT) {
	if offset := t.offset(field); offset != 0 {
		return t.Vector(offset), flatbuffers.UOffsetT(t.VectorLen(offset))
	}
	return 0, 0
}

// fits takes the fields and metadata pairs of a schema or field, at any depth, from what is left.
func (t flat) fits(children, metadata flatbuffers.VOffsetT, left *int) bool {
	start, count := t.vector(children)
	_, pairs := t.vector(metadata)
	*left -= int(count) + int(pairs)
	for i := range count {
		if *left < 0 || !t.at(start+4*i).fits(fieldChildren, fieldMetadata, left) {
			return false
		}
	}
	return *left >= 0
}
