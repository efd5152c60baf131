package diff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
)

// BinaryMarker is the line after which a patch holds a file's encoded content, up to a blank line.
const BinaryMarker = "GIT binary patch"

// isBinary reports whether either side has a NUL, as an archive does. As lines of a hunk, such content would be
// unreadable, and JSON could not carry it.
func (f File) isBinary() bool {
	// JSON would garble a copy of a file in Latin-1 too, and no line of context would make git refuse the result.
	if f.Old.Path == "" && !utf8.Valid(f.New.Data) {
		return true
	}
	return bytes.IndexByte(f.Old.Data, 0) >= 0 || bytes.IndexByte(f.New.Data, 0) >= 0
}

// literal gives the whole new content, as `git diff --binary` does.
func (f File) literal() string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	// A buffer takes every write.
	_, _ = packer.Write(f.New.Data)
	_ = packer.Close()

	var text strings.Builder
	fmt.Fprintf(&text, "index %s..%s\n%s\nliteral %d\n", f.Old.hash(), f.New.hash(), BinaryMarker, len(f.New.Data))
	for line := range slices.Chunk(packed.Bytes(), len(lineLengths)) {
		text.WriteByte(lineLengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			text.Write(base85(group))
		}
		text.WriteByte('\n')
	}
	return text.String() + "\n"
}

func (s Side) hash() plumbing.Hash {
	if s.Path == "" {
		return plumbing.ZeroHash
	}
	return plumbing.ComputeHash(plumbing.BlobObject, s.Data)
}

const (
	// lineLengths holds the letter that starts a line, for each number of bytes in it.
	lineLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// digits are git's own, which encoding/ascii85 does not have.
	digits = "0123456789" + lineLengths + "!#$%&()*+-;<=>?@^_`{|}~"
)

// base85 spells up to four bytes as five digits.
func base85(group []byte) []byte {
	padded := make([]byte, 4)
	copy(padded, group)
	number := binary.BigEndian.Uint32(padded)
	spelled := make([]byte, 5)
	for i := range slices.Backward(spelled) {
		spelled[i] = digits[number%85]
		number /= 85
	}
	return spelled
}
