package column

import (
	"context"
	"io"

	"github.com/apache/thrift/lib/go/thrift"
)

// maxThriftDepth is above the depth of any struct in parquet.thrift.
const maxThriftDepth = 12

// walkThrift reads one struct, and no further, and visits its 32-bit integers
// and booleans. A path has two decimal digits for each field id on the way.
func walkThrift(r io.Reader, visit func(path int64, value int32)) error {
	protocol := thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: r}, &thrift.TConfiguration{MaxMessageSize: maxFooter})
	if (thriftWalker{protocol, visit}).value(context.Background(), thrift.STRUCT, 0, 0) != nil {
		return ErrDamaged
	}
	return nil
}

type thriftWalker struct {
	*thrift.TCompactProtocol
	visit func(path int64, value int32)
}

func (w thriftWalker) value(ctx context.Context, kind thrift.TType, path int64, depth int) error {
	if depth > maxThriftDepth {
		return ErrDamaged
	}
	switch kind {
	case thrift.I32:
		value, err := w.ReadI32(ctx)
		w.visit(path, value)
		return err
	case thrift.BOOL:
		value, err := w.ReadBool(ctx)
		w.visit(path, int32(boolean(value).Number))
		return err
	case thrift.LIST:
		element, size, err := w.ReadListBegin(ctx)
		for ; size > 0 && err == nil; size-- {
			err = w.value(ctx, element, path, depth+1)
		}
		return err
	case thrift.STRUCT:
		return w.fields(ctx, path, depth)
	default:
		return thrift.Skip(ctx, w.TCompactProtocol, kind, maxThriftDepth)
	}
}

func (w thriftWalker) fields(ctx context.Context, path int64, depth int) error {
	_, err := w.ReadStructBegin(ctx)
	for err == nil {
		_, kind, id, fieldErr := w.ReadFieldBegin(ctx)
		switch {
		case fieldErr != nil:
			return fieldErr
		case kind == thrift.STOP:
			return w.ReadStructEnd(ctx)
		}
		err = w.value(ctx, kind, 100*path+int64(min(uint16(id), 99)), depth+1)
	}
	return err
}
