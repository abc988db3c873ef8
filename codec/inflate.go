package codec

// This file decodes DEFLATE (RFC 1951). One gzip member cannot be shared among cores,
// so its decoder sets the pace of a whole job. The Go libraries' decoders fetch their
// input a byte at a time, and are slower than zlib. This one follows the design of
// libdeflate: see [inflater.decodeFast].

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

const (
	maxDistance = 32 << 10
	maxMatch    = 258
	// A window is written out when it has windowSize bytes. Past that it has room
	// for one more step: two literals and a match, which is copied in whole words.
	windowSize = maxDistance + 128<<10
	windowRoom = windowSize + 2*maxMatch
)

var (
	errBlockHeader = errors.New("a block has an invalid header")
	errDistance    = errors.New("a block refers to data before its start")
)

// An inflater decodes one DEFLATE stream after another.
type inflater struct {
	in *source
	// bits holds the next count bits of input, the first lowest. Between steps it
	// has no whole byte, so a stream takes nothing from the source beyond its end.
	bits  uint64
	count uint

	out          io.Writer
	written, end int // window[written:end] is yet to go to out; what precedes is history
	err          error

	literals, distances table
	hasFixedCodes       bool // in those tables: a log that is flushed after each line has little else
	window              [windowRoom]byte
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate decodes one stream from in to out.
func (f *inflater) inflate(in *source, out io.Writer) error {
	f.in, f.bits, f.count, f.out, f.written, f.end, f.err = in, 0, 0, out, 0, 0, nil
	for isLast := false; !isLast && f.err == nil; {
		isLast = f.take(1) == 1
		switch f.take(2) {
		case 0:
			f.copyStored()
		case 1:
			f.useFixedCodes()
			f.decodeBlock()
		case 2:
			f.readCodes()
			f.decodeBlock()
		default:
			f.fail(errBlockHeader)
		}
	}
	f.flush()
	f.in, f.out = nil, nil
	return f.err
}

// fail keeps the first error. Until a loop notices it, input reads as zeros.
func (f *inflater) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// flush writes the new part of the window, and slides a full window.
func (f *inflater) flush() {
	if f.err == nil {
		_, f.err = f.out.Write(f.window[f.written:f.end])
	}
	if f.end >= windowSize {
		f.end = copy(f.window[:], f.window[f.end-maxDistance:f.end])
	}
	f.written = f.end
}

// more returns some input. Before it waits for any, it writes out what is decoded.
func (f *inflater) more() []byte {
	if len(f.in.buffered()) == 0 {
		f.flush()
	}
	next := f.in.peek(1)
	if len(next) == 0 {
		f.fail(errCutShort)
	}
	return next
}

func (f *inflater) loadByte() {
	if next := f.more(); len(next) > 0 {
		f.bits |= uint64(next[0]) << f.count
		f.in.pos++
	}
	f.count += 8
}

func (f *inflater) take(n uint) uint64 {
	for f.count < n {
		f.loadByte()
	}
	taken := f.bits & (1<<n - 1)
	f.bits, f.count = f.bits>>n, f.count-n
	return taken
}

// symbol reads one code with its extra bits, and no byte that they do not need.
func (f *inflater) symbol(t *table, indexBits uint) (kind entry, number int) {
	for at := newEntry(0, int(indexBits)); ; {
		e := t[at.number(f.bits)]
		if e.size() > f.count {
			f.loadByte()
			continue
		}
		f.take(e.size())
		if e&link != 0 {
			at = e
			continue
		}
		if e&invalid != 0 {
			f.fail(errCode)
		}
		return e, e.number(f.take(e.extra()))
	}
}

func (f *inflater) copyStored() {
	f.take(f.count)
	size, complement := int(f.take(16)), int(f.take(16))
	if size^complement != 0xffff {
		f.fail(errBlockHeader)
	}
	for size > 0 && f.err == nil {
		if f.end >= windowSize {
			f.flush()
		}
		next := f.more()
		n := copy(f.window[f.end:windowSize], next[:min(len(next), size)])
		f.in.pos, f.end, size = f.in.pos+n, f.end+n, size-n
	}
}

func (f *inflater) useFixedCodes() {
	if f.hasFixedCodes {
		return
	}
	var sizes [288 + 32]uint8
	for symbol := range sizes {
		switch {
		case symbol >= 288:
			sizes[symbol] = 5
		case symbol < 144 || symbol >= 280:
			sizes[symbol] = 8
		case symbol < 256:
			sizes[symbol] = 9
		default:
			sizes[symbol] = 7
		}
	}
	f.useCodes(sizes[:288], sizes[288:])
	f.hasFixedCodes = true
}

// readCodes reads the sizes of a block's codes, which are in a Huffman code of their own.
func (f *inflater) readCodes() {
	f.hasFixedCodes = false
	literals, distances, stated := 257+int(f.take(5)), 1+int(f.take(5)), 4+f.take(4)
	var own [19]uint8
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for _, symbol := range order[:stated] {
		own[symbol] = uint8(f.take(3))
	}
	f.fail(f.distances.build(codeLengthBits, own[:], codeLength))

	sizes := make([]uint8, 0, 512)
	for len(sizes) < literals+distances && f.err == nil {
		kind, number := f.symbol(&f.distances, codeLengthBits)
		size, times := uint8(0), number
		switch {
		case kind&literal != 0:
			size, times = uint8(number), 1
		case kind&repeatPrevious != 0 && len(sizes) == 0:
			f.fail(errBlockHeader)
		case kind&repeatPrevious != 0:
			size = sizes[len(sizes)-1]
		}
		for range times {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) != literals+distances {
		f.fail(errBlockHeader)
		return
	}
	f.useCodes(sizes[:literals], sizes[literals:])
}

func (f *inflater) useCodes(literalSizes, distanceSizes []uint8) {
	f.fail(f.literals.build(literalBits, literalSizes, literalOrLength))
	f.fail(f.distances.build(distanceBits, distanceSizes, distance))
}

// decodeBlock takes one careful step wherever decodeFast stops.
func (f *inflater) decodeBlock() {
	for f.err == nil {
		f.decodeFast()
		if f.end >= windowSize {
			f.flush()
		}
		kind, number := f.symbol(&f.literals, literalBits)
		switch {
		case kind&(endOfBlock|invalid) != 0:
			return
		case kind&literal != 0:
			f.window[f.end] = byte(number)
			f.end++
		default:
			_, back := f.symbol(&f.distances, distanceBits)
			if back > f.end {
				f.fail(errDistance)
				return
			}
			for range number {
				f.window[f.end] = f.window[f.end-back]
				f.end++
			}
		}
	}
}

// decodeFast decodes while there are words of input and room for output, up to the
// end of the block or an invalid code. It is fast because it calls nothing, refills
// its bits with one load and no branch, and copies matches by words.
func (f *inflater) decodeFast() {
	const mask = len(table{}) - 1
	in, pos, bits, count, end := f.in.buf, f.in.pos, f.bits, f.count, f.end
	for pos+8 <= len(in) && end < windowSize {
		// This leaves 56 bits or more: enough for three short literals, or any match.
		bits |= binary.LittleEndian.Uint64(in[pos:]) << (count & 63)
		pos += int(63-count) >> 3
		count |= 56

		e := f.literals[bits&(1<<literalBits-1)]
		if e&literal != 0 {
			bits, count = bits>>e.size(), count-e.size()
			f.window[end] = byte(e >> 16)
			end++
			if e = f.literals[bits&(1<<literalBits-1)]; e&literal == 0 {
				continue
			}
			bits, count = bits>>e.size(), count-e.size()
			f.window[end] = byte(e >> 16)
			end++
			if e = f.literals[bits&(1<<literalBits-1)]; e&literal == 0 {
				continue
			}
			bits, count = bits>>e.size(), count-e.size()
			f.window[end] = byte(e >> 16)
			end++
			continue
		}
		if e&(link|endOfBlock|invalid) != 0 {
			if e&link != 0 {
				e = f.literals[e.number(bits>>literalBits)&mask] + literalBits
			}
			if e&(endOfBlock|invalid) != 0 {
				break
			}
			if e&literal != 0 {
				bits, count = bits>>e.size(), count-e.size()
				f.window[end] = byte(e >> 16)
				end++
				continue
			}
		}
		bits >>= e.size()
		length := e.number(bits)
		bits, count = bits>>e.extra(), count-e.size()-e.extra()

		e = f.distances[bits&(1<<distanceBits-1)]
		if e&link != 0 {
			e = f.distances[e.number(bits>>distanceBits)&mask] + distanceBits
		}
		bits >>= e.size()
		back := e.number(bits)
		bits, count = bits>>e.extra(), count-e.size()-e.extra()
		if uint(back-1) >= uint(end) { // an invalid code gives 0
			f.fail(errDistance)
			break
		}

		to := end
		end += length
		switch {
		case back >= 16:
			for ; to < end; to += 16 {
				*(*[16]byte)(f.window[to : to+16]) = *(*[16]byte)(f.window[to-back : to-back+16])
			}
		case back >= 8:
			for ; to < end; to += 8 {
				*(*[8]byte)(f.window[to : to+8]) = *(*[8]byte)(f.window[to-back : to-back+8])
			}
		default:
			for ; to < end; to++ {
				f.window[to] = f.window[to-back]
			}
		}
	}
	f.in.pos, f.count, f.end = pos-int(count>>3), count&7, end
	f.bits = bits & (1<<f.count - 1)
}
