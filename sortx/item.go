package sortx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"
)

// An Item is a record as the sorter sees it. [Order] gives it its meaning.
type Item struct {
	Key   []byte // items order by these bytes, then by arrival
	Value []byte // carried along
	Count uint64 // how many times the record stands; at least 1

	// Shared is how many leading bytes Key has in common with the key before
	// it, rounded down to whole columns.
	Shared int

	decoded []byte // where Order.Record rebuilds a record
}

// Items yields items in order. An item is valid until the next call.
type Items interface {
	// Next returns nil at the end.
	Next() *Item
}

const (
	// column is the number of key bytes that a merge compares at once: what fits a [player].
	column = 6

	// Padding is the spare capacity that must follow encoded items, so that
	// any of them can be viewed as a shortItem.
	Padding = len(shortItem{})

	// maxItemHeader is the most that AppendItem adds to an item's own bytes.
	maxItemHeader = 1 + 4*binary.MaxVarintLen64

	shortHeader = 4
	longHeader  = 0xff // the first byte of a header of varints
)

// wholeColumns rounds a number of bytes down to whole columns.
func wholeColumns(n int) int { return int(uint(n) / column * column) }

// ErrBadItem reports bytes that [AppendItem] did not write.
var ErrBadItem = errors.New("malformed item")

// AppendItem appends an item to a run, without the prefix that it shares:
//
//	shared columns, suffix length, value length, count | key suffix | value
//
// The four numbers take a byte each if all fit; else they are varints after a
// byte 0xff.
func AppendItem(dst []byte, it *Item) []byte {
	suffix := it.Key[it.Shared:]
	dst = append(AppendItemHeader(dst, it), suffix...)
	if len(it.Value) > 0 {
		dst = append(dst, it.Value...)
	}
	return dst
}

// AppendItemHeader appends just the four numbers of [AppendItem].
func AppendItemHeader(dst []byte, it *Item) []byte {
	return appendHeader(dst, it.Shared, len(it.Key)-it.Shared, len(it.Value), it.Count)
}

func appendHeader(dst []byte, shared, suffixLen, valueLen int, count uint64) []byte {
	columns, suffix, value := uint64(shared)/column, uint64(suffixLen), uint64(valueLen)
	if (columns+1)|suffix|value|count <= 0xff {
		return binary.LittleEndian.AppendUint32(dst, packHeader(int(columns), suffixLen, valueLen, count))
	}
	dst = append(dst, longHeader)
	for _, n := range [...]uint64{columns, suffix, value, count} {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// packHeader returns a short header, as a little-endian number.
func packHeader(columns, suffixLen, valueLen int, count uint64) uint32 {
	return uint32(columns | suffixLen<<8 | valueLen<<16 | int(count)<<24)
}

// Size returns the bytes that the item takes in a run, without its header.
func (it *Item) Size() int { return len(it.Key) - it.Shared + len(it.Value) }

// Separator returns a prefix of the item's key that is no less than the key
// before it. With it in hand, a run can be read from this item on.
func (it *Item) Separator() []byte { return it.Key[:min(len(it.Key), it.Shared+column)] }

// commonPrefix returns the number of leading bytes in which a and b agree.
func commonPrefix(a, b []byte) int {
	const stride = 256 // past this many bytes, the runtime's vector code is quicker
	n := min(len(a), len(b))
	i := 0
	for ; i+8 <= n; i += 8 {
		if diff := load(a, i) ^ load(b, i); diff != 0 {
			return i + bits.TrailingZeros64(diff)/8
		}
		if i == stride {
			for i+8+stride <= n && bytes.Equal(a[i+8:i+8+stride], b[i+8:i+8+stride]) {
				i += stride
			}
		}
	}
	if i+8 <= cap(a) && i+8 <= cap(b) { // whatever lies past n cannot lower the result
		diff := load(a, i) ^ load(b, i)
		return min(n, i+bits.TrailingZeros64(diff)/8)
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// follows reports whether key is no less than last, with which it has so many bytes in common.
func follows(key, last []byte, common int) bool {
	return common == len(last) || common < len(key) && key[common] > last[common]
}

const wideCopy = 64

// Most items are short: each number in their header fits a byte. The hot loops view such
// items as arrays, and index them by bytes, so that the compiler need check no bounds.
type (
	// A shortItem is room for such an item, and for reading past its end.
	shortItem [shortHeader + len(shortRoom{})]byte
	// shortRoom is room for shortBytes at any offset that fits a byte.
	shortRoom  [2 * len(shortBytes{})]byte
	shortBytes [256]byte
)

// roomAt views the bytes of b from i on, which may reach into its spare capacity.
func roomAt(b []byte, i int) *shortRoom { return (*shortRoom)(b[i : i+len(shortRoom{})]) }

func (r *shortRoom) at(i int) *shortBytes { return (*shortBytes)(r[uint8(i):]) }

// copyShort copies n bytes, and up to wideCopy more. Without the need to stop
// exactly, it takes few branches, and those seldom depend on n.
func copyShort(dst, src *shortBytes, n int) {
	// Go copies at most 16 bytes without a call. The casts stay within both arrays; with
	// slices in their place, the function would be too long to be inlined.
	type step = [wideCopy / 16][16]byte
	for i := 0; ; i += wideCopy {
		p, q := (*step)(unsafe.Pointer(&dst[i&(256-wideCopy)])), (*step)(unsafe.Pointer(&src[i&(256-wideCopy)]))
		p[0] = q[0]
		p[1] = q[1]
		p[2] = q[2]
		p[3] = q[3]
		if i+wideCopy >= n {
			return
		}
	}
}
