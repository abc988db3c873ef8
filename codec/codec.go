// Package codec compresses and decompresses input, spills and output.
//
// Files are streams: see [Detect], [Codec.NewParallelReader] and [Codec.NewWriter]. Spills are
// small blocks that a merge reads in any order: see [Compressor] and
// [Codec.Decompress]. A stream reader may hold megabytes, so a merge of a
// thousand runs could not afford one for each; a block call holds nothing.
package codec

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Codec is a compression format. Its number is part of the run format.
type Codec uint8

const (
	None   Codec = iota
	S2           // blocks only
	Zstd         // blocks and streams
	Gzip         // blocks (as bare DEFLATE) and streams
	Bzip2        // streams only, like the rest
	Zlib         // Hadoop's .deflate
	Snappy       // in Hadoop's framing
	LZ4          // in Hadoop's framing

	// Hadoop does not know the rest by their suffixes.
	BGZF     // gzip in small members that state their size, and a closing one
	LZ4Frame // as the lz4 command writes

	// The rest cannot be written.
	XZ
	SnappyFrame // in Snappy's own framing

	// The rest cannot be read either. They are known so as not to be taken for text.
	LZMA
	Lzip
	LZO
	Brotli
	Compress
	SnappyJava
)

// formats has each codec's name, the suffixes of its files, of which the first is
// the one to write, and a command that unpacks it.
var formats = [...]struct {
	name     string
	suffixes []string
	unpack   string
}{
	None:   {name: "none"},
	S2:     {name: "s2"},
	Zstd:   {"zstd", []string{".zst", ".zstd"}, "zstd -dc"},
	Gzip:   {"gzip", []string{".gz"}, "gzip -dc"},
	Bzip2:  {"bzip2", []string{".bz2", ".bzip2"}, "bzip2 -dc"},
	Zlib:   {"zlib", []string{".deflate"}, "pigz -dc"},
	Snappy: {"snappy", []string{".snappy"}, ""},
	LZ4:    {"lz4", []string{".lz4"}, ""},

	BGZF:     {"gzip", []string{".gz", ".gzip", ".bgz", ".bgzf"}, "gzip -dc"},
	LZ4Frame: {"lz4", []string{".lz4"}, "lz4 -dc"},

	XZ:          {"xz", []string{".xz"}, "xz -dc"},
	SnappyFrame: {"snappy", []string{".sz"}, "snzip -dc"},

	LZMA:       {"lzma", []string{".lzma"}, "xz -dc"},
	Lzip:       {"lzip", []string{".lz"}, "lzip -dc"},
	LZO:        {"lzo", []string{".lzo"}, "lzop -dc"},
	Brotli:     {"brotli", []string{".br"}, "brotli -dc"},
	Compress:   {".Z", []string{".z"}, "gzip -dc"},
	SnappyJava: {"snappy-java", nil, "snzip -dc"},
}

func (c Codec) String() string { return formats[c].name }

// Suffix returns the ending of a file in this format, such as ".gz".
func (c Codec) Suffix() string {
	if len(formats[c].suffixes) == 0 {
		return ""
	}
	return formats[c].suffixes[0]
}

// UnpackCommand returns a shell command that decodes its standard input, or "" if there is none.
func (c Codec) UnpackCommand() string { return formats[c].unpack }

// CanWrite reports whether [Codec.NewWriter] writes this format.
func (c Codec) CanWrite() bool { return c < XZ }

// CanRead reports whether [Codec.NewReader] reads this format.
func (c Codec) CanRead() bool { return c < LZMA }

// Parse returns the codec among choices that has the given name.
func Parse(name string, choices ...Codec) (Codec, error) {
	names := make([]string, len(choices))
	for i, c := range choices {
		if names[i] = c.String(); names[i] == name {
			return c, nil
		}
	}
	return None, fmt.Errorf("unknown codec %q: choose from %s", name, strings.Join(names, ", "))
}

// BySuffix returns the codec that Hadoop would pick for a file of this name, or None.
func BySuffix(name string) Codec {
	for c := range BGZF {
		if c.Suffix() != "" && strings.HasSuffix(name, c.Suffix()) {
			return c
		}
	}
	return None
}

// ByName returns the codec that a file's last extension names, in any case; or None.
// Where two codecs share an extension, the one that is not Hadoop's wins.
func ByName(name string) Codec {
	extension := strings.ToLower(filepath.Ext(name))
	for c, f := range slices.Backward(formats[:]) {
		if slices.Contains(f.suffixes, extension) {
			return Codec(c)
		}
	}
	return None
}
