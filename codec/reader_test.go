package codec_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/klauspost/compress/s2"
	"pgregory.net/rapid"

	"linemill/codec"
)

func unpackOn(decoders int, c codec.Codec, file io.Reader) ([]byte, error) {
	r, err := c.NewParallelReader(file, decoders)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*codec.DamageError](err)
	return ok
}

// mixture has stretches of text, noise, runs and skewed bytes, for every kind of block and code.
func mixture(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	var data []byte
	for len(data) < size {
		n := 1 + random.IntN(size/4+1)
		switch kind := random.IntN(4); kind {
		case 0:
			data = append(data, numberedLines(n)...)
		case 1:
			data = append(data, bytes.Repeat([]byte("abcdefghijklmnopqrst")[:1+random.IntN(20)], n/10+1)...)
		default:
			for range n {
				if kind == 2 {
					data = append(data, byte(random.Uint32()))
				} else {
					data = append(data, byte(random.ExpFloat64()*6))
				}
			}
		}
	}
	return data[:size]
}

// A dribble gives at most step bytes to a read, as a pipe may.
type dribble struct {
	from io.Reader
	step int
}

func (d dribble) Read(p []byte) (int, error) { return d.from.Read(p[:min(len(p), d.step)]) }

func filter(t testing.TB, command string, input []byte) []byte {
	t.Helper()
	words := strings.Fields(command)
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return output
}

func TestEveryMemberIsReadOnAnyDecoders(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		c := rapid.SampledFrom(streamCodecs).Draw(rt, "codec")
		var plain, file []byte
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 100_000), 1, 5).Draw(rt, "sizes") {
			member := mixture(rapid.Uint64().Draw(rt, "seed"), size)
			plain, file = append(plain, member...), append(file, pack(t, c, member, 1)...)
		}
		if len(file) > 0 && c != codec.Zstd { // with no block before them, a few zeros are the start of one that was cut short
			file = append(file, make([]byte, rapid.IntRange(0, 600).Draw(rt, "padding"))...)
		}
		in := dribble{bytes.NewReader(file), rapid.IntRange(1, 1<<20).Draw(rt, "step")}
		got, err := unpackOn(rapid.IntRange(1, 4).Draw(rt, "decoders"), c, in)
		if err != nil || !bytes.Equal(got, plain) {
			rt.Fatalf("got %d of %d bytes, %v", len(got), len(plain), err)
		}
	})
}

var tools = map[string]codec.Codec{
	"gzip -1": codec.Gzip, "gzip -9": codec.Gzip, "pigz -H": codec.Gzip, "pigz -0": codec.Gzip, "pigz -C note --alias name": codec.Gzip,
	"bgzip": codec.BGZF, "pigz -z": codec.Zlib, "pigz -z -1": codec.Zlib, "pigz -z -3": codec.Zlib, "pigz -z -9": codec.Zlib,
	"bzip2 -1": codec.Bzip2, "zstd": codec.Zstd, "zstd --long=24 --no-check": codec.Zstd, "pzstd -q -1": codec.Zstd,
	"xz -0": codec.XZ, "xz -0 -T2 --block-size=99999 -C sha256": codec.XZ, "lz4": codec.LZ4Frame, "lz4 -B4 -BD -BX": codec.LZ4Frame,
}

func TestFilesOfRealTools(t *testing.T) {
	plain := mixture(1, 350_000)
	for command, c := range tools {
		t.Run(command, func(t *testing.T) {
			one := filter(t, command, plain)
			if got := codec.Sniff(one); got != c {
				t.Errorf("it was taken for codec %d, not %d", got, c)
			}
			file := slices.Concat(one, filter(t, command, nil), one)
			if c != codec.Zstd {
				file = append(file, make([]byte, 5)...)
			}
			for _, decoders := range []int{1, 3} {
				if got, err := unpackOn(decoders, c, bytes.NewReader(file)); err != nil || !bytes.Equal(got, slices.Concat(plain, plain)) {
					t.Errorf("%d decoders: got %d bytes, %v", decoders, len(got), err)
				}
				for _, bad := range [][]byte{one[:len(one)-1], one[:len(one)/2], slices.Concat(one, one[:3]), slices.Concat(one, []byte("\x00\x00text"))} {
					if _, err := unpackOn(decoders, c, bytes.NewReader(bad)); !isDamage(err) {
						t.Errorf("%d decoders, %d bytes for %d: got %v", decoders, len(bad), len(one), err)
					}
				}
			}
		})
	}
}

func TestZerosAfterAZstdFrameAreDamage(t *testing.T) {
	frame := pack(t, codec.Zstd, numberedLines(100), 1)
	for _, decoders := range []int{1, 3} {
		for _, zeros := range []int{1, 4096} {
			if _, err := unpackOn(decoders, codec.Zstd, bytes.NewReader(slices.Concat(frame, frame, make([]byte, zeros)))); !isDamage(err) {
				t.Errorf("%d zeros on %d decoders: got %v", zeros, decoders, err)
			}
		}
	}
}

func TestSnappyFramingIsRead(t *testing.T) {
	plain := mixture(6, 200_000)
	for _, options := range [][]s2.WriterOption{{s2.WriterSnappyCompat()}, nil} {
		var file bytes.Buffer
		w := s2.NewWriter(&file, options...)
		if _, err := w.Write(plain); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		one := file.Bytes()
		if got, err := read("a.snappy", slices.Concat(one, one)); err != nil || !bytes.Equal(got, slices.Concat(plain, plain)) {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
		for _, keep := range []int{2, 7, 12, len(one) - 1} {
			if _, err := read("a.sz", one[:keep]); !isDamage(err) {
				t.Errorf("cut to %d bytes: got %v", keep, err)
			}
		}
	}
}

func TestZstdFramesTooLargeForAJobKeepTheirPlace(t *testing.T) {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	small, long := pack(t, codec.Zstd, []byte("small\n"), 1), filter(t, "zstd --long=25", []byte("long\n"))
	file := slices.Concat(small, small, filter(t, "zstd -1", noise), small, long, filter(t, "zstd", make([]byte, 20<<20)), small)
	want := slices.Concat([]byte("small\nsmall\n"), noise, []byte("small\nlong\n"), make([]byte, 20<<20), []byte("small\n"))
	if got, err := unpackOn(2, codec.Zstd, bytes.NewReader(file)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d of %d bytes, %v", len(got), len(want), err)
	}
}

func TestLongWindows(t *testing.T) {
	for command, want := range map[string]bool{"zstd -9": false, "zstd --long=24": true, "xz -6": false, "xz --x86 --lzma2=dict=9MiB": true} {
		file := filter(t, command, []byte("text\n"))
		if got := codec.Sniff(file).HasLongWindow(file); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func TestRealToolsReadOurFiles(t *testing.T) {
	plain := mixture(2, 1<<20+999)
	for command, c := range map[string]codec.Codec{"gzip -d": codec.BGZF, "bgzip -d": codec.BGZF, "lz4 -d": codec.LZ4Frame} {
		t.Run(command, func(t *testing.T) {
			for _, plain := range [][]byte{plain, nil} {
				if !bytes.Equal(filter(t, command, pack(t, c, plain, 2)), plain) {
					t.Errorf("it read other than the %d bytes written", len(plain))
				}
			}
		})
	}
}

// checksummed are the codecs that notice any damage.
var checksummed = []codec.Codec{codec.Gzip, codec.BGZF, codec.Zlib, codec.Zstd, codec.Bzip2, codec.LZ4Frame}

func TestEveryCutWithinAMemberIsAnError(t *testing.T) {
	for _, c := range streamCodecs {
		member := pack(t, c, numberedLines(150), 1)
		file := slices.Concat(member, member, member)
		for keep := 1; keep < len(file); keep++ {
			if last := member[:keep%len(member)]; keep >= len(member) && len(bytes.Trim(last, "\x00")) == 0 {
				continue // it is whole, perhaps with zeros after it
			}
			for _, decoders := range []int{1, 3} {
				if _, err := unpackOn(decoders, c, bytes.NewReader(file[:keep])); !isDamage(err) {
					t.Fatalf("codec %d on %d decoders, cut to %d of %d bytes: got %v", c, decoders, keep, len(file), err)
				}
			}
		}
	}
}

func TestAFlippedBitIsAnErrorOrHarmless(t *testing.T) {
	for _, c := range checksummed {
		plain := mixture(3, 450)
		file := slices.Concat(pack(t, c, plain[:150], 1), pack(t, c, plain[150:300], 1), pack(t, c, plain[300:], 1))
		for at := range file {
			file[at] ^= 1 << (at % 8)
			for _, decoders := range []int{1, 3} {
				if got, err := unpackOn(decoders, c, bytes.NewReader(file)); !isDamage(err) && (err != nil || !bytes.Equal(got, plain)) {
					t.Fatalf("codec %d on %d decoders, byte %d: got %d bytes, %v", c, decoders, at, len(got), err)
				}
			}
			file[at] ^= 1 << (at % 8)
		}
	}
}

func TestOnlyBGZFNeedsItsClosingBlock(t *testing.T) {
	file := pack(t, codec.BGZF, []byte("a\n"), 1)
	file = file[:int64(len(file))-codec.BGZF.ClosingSize()]
	if _, err := unpack(codec.BGZF, file); !isDamage(err) {
		t.Errorf("as BGZF: got %v", err)
	}
	if got, err := unpack(codec.Gzip, file); err != nil || string(got) != "a\n" {
		t.Errorf("as Hadoop's gzip: got %q, %v", got, err)
	}
}

func TestBzip2BlockWhoseByteMapSpellsAMark(t *testing.T) {
	var plain []byte
	for i := range 48 {
		if 0x314159265359>>(47-i)&1 == 1 {
			plain = append(plain, byte(i))
		}
	}
	for row := 3; row < 8; row++ { // these rows look like a CRC and a position
		plain = append(plain, byte(16*row+15))
	}
	plain = slices.Replace(plain, len(plain)-3, len(plain)-2, 16*5+12)
	if got, err := unpackOn(2, codec.Bzip2, bytes.NewReader(pack(t, codec.Bzip2, plain, 1))); err != nil || !bytes.Equal(got, plain) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCloseEndsEveryGoroutine(t *testing.T) {
	for _, c := range streamCodecs {
		member := pack(t, c, make([]byte, 300_000), 1)
		for _, decoders := range []int{1, 3} {
			synctest.Test(t, func(t *testing.T) { // which fails if one is left waiting
				r, _ := c.NewParallelReader(&endless{member: member}, decoders)
				if _, err := io.CopyN(io.Discard, r, 400_000); err != nil {
					t.Error(err)
				}
				synctest.Wait() // until all are as far ahead as they may be
				r.Close()
			})
		}
	}
}

// Decoders are reused, and one that was stopped midway may hold the rest of its data.
func TestAnAbandonedFileLeavesNothingForTheNext(t *testing.T) {
	plain := mixture(1, 400_000)
	for _, c := range streamCodecs {
		file := pack(t, c, plain, 1)
		for _, decoders := range []int{1, 1, 1, 3, 3} {
			r, _ := c.NewParallelReader(bytes.NewReader(file), decoders)
			if _, err := io.CopyN(io.Discard, r, 10); errors.Join(err, r.Close()) != nil {
				t.Fatal(err)
			}
			_, _ = unpackOn(decoders, c, bytes.NewReader(file[:len(file)/2]))
			if got, err := unpackOn(decoders, c, bytes.NewReader(file)); err != nil || !bytes.Equal(got, plain) {
				t.Errorf("%v on %d decoders: %d bytes, %v", c, decoders, len(got), err)
			}
		}
	}
}

func TestAFailedReadIsNotCalledDamage(t *testing.T) {
	failure := errors.New("the disk failed")
	for _, c := range streamCodecs {
		file := pack(t, c, numberedLines(1000), 1)
		for _, keep := range []int{len(file) / 2, len(file)} {
			if _, err := unpackOn(2, c, io.MultiReader(bytes.NewReader(file[:keep]), iotest.ErrReader(failure))); !errors.Is(err, failure) {
				t.Errorf("codec %d after %d bytes: got %v", c, keep, err)
			}
		}
	}
}

// The test would hang if a reader held back what it has, or if Close waited for the pipe.
func TestAStalledPipeGivesWhatItHasSent(t *testing.T) {
	for _, c := range streamCodecs {
		for _, decoders := range []int{1, 3} {
			from, to := io.Pipe()
			r, _ := c.NewParallelReader(from, decoders)
			for i := range 3 {
				line := fmt.Appendf(nil, "line %d\n", i)
				member := pack(t, c, line, 1)
				go func() { _, _ = to.Write(member) }()
				got := make([]byte, len(line))
				if _, err := io.ReadFull(r, got); err != nil || !bytes.Equal(got, line) {
					t.Errorf("codec %d: got %q, %v", c, got, err)
				}
			}
			r.Close()
			to.Close()
		}
	}
}

// An endless file repeats a member, and counts how often.
type endless struct {
	member, rest []byte
	members      atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	if len(e.rest) == 0 {
		e.rest = e.member
		e.members.Add(1)
	}
	n := copy(p, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

func TestDecodersWorkAheadButNotFar(t *testing.T) {
	const decoders, size = 3, 1 << 20
	for _, c := range []codec.Codec{codec.BGZF, codec.Zstd, codec.Bzip2} {
		file := &endless{member: pack(t, c, make([]byte, size), 1)}
		synctest.Test(t, func(t *testing.T) {
			r, _ := c.NewParallelReader(file, decoders)
			defer r.Close()
			for read := int64(1); read <= 5; read++ {
				if _, err := io.CopyN(io.Discard, r, size); err != nil {
					t.Fatal(err)
				}
				synctest.Wait()
				if ahead := file.members.Load() - read; ahead < 2 || ahead > decoders+3 {
					t.Fatalf("codec %d is %d members ahead", c, ahead)
				}
			}
		})
	}
}

func FuzzDecodersAgree(f *testing.F) {
	for i, c := range streamCodecs {
		member := pack(f, c, mixture(4, 300), 1)
		f.Add(uint8(i), slices.Concat(member, member))
	}
	f.Fuzz(func(t *testing.T, choice uint8, file []byte) {
		c := streamCodecs[int(choice)%len(streamCodecs)]
		codec.Sniff(file)
		serial, serialErr := unpackOn(1, c, iotest.OneByteReader(bytes.NewReader(file)))
		parallel, err := unpackOn(3, c, bytes.NewReader(file))
		if (err == nil) != (serialErr == nil) || err == nil && !bytes.Equal(serial, parallel) {
			t.Errorf("one decoder gave %d bytes, %v; three gave %d, %v", len(serial), serialErr, len(parallel), err)
		}
	})
}
