package deliver

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
)

// encodePack writes objects whole, in the format of gitformat-pack(5). go-git's encoder compresses one at a time,
// which made it the longest part of a delivery.
func encodePack(objects []plumbing.EncodedObject) ([]byte, error) {
	entries, err := parallel.Try(objects, packEntry)
	if err != nil {
		return nil, err
	}
	const version = 2
	pack := binary.BigEndian.AppendUint32([]byte("PACK"), version)
	pack = binary.BigEndian.AppendUint32(pack, uint32(len(objects)))
	pack = append(pack, slices.Concat(entries...)...)
	checksum := sha1.Sum(pack)
	return append(pack, checksum[:]...), nil
}

// A compressor is a megabyte of tables. Its level is the one that git has for loose objects.
var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return compressor
}}

func packEntry(object plumbing.EncodedObject) ([]byte, error) {
	content, err := object.Reader()
	if err != nil {
		return nil, err
	}
	// The header is a varint: the low four bits of the size, three for the type, and the rest of the size.
	header := object.Size()&0xf | int64(object.Type())<<4 | object.Size()>>4<<7
	entry := bytes.NewBuffer(binary.AppendUvarint(nil, uint64(header)))
	compressor, _ := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(entry)
	_, err = io.Copy(compressor, content)
	err = errors.Join(err, compressor.Close())
	return entry.Bytes(), err
}
