package depend

// This file recognises the files whose text no search can find. Any variable may be named there.

import (
	"bytes"
	"debug/elf"
	"io"
	"slices"
)

// compressedStarts are the magic numbers of gzip, compress, bzip2, xz, lzma, lzip, zstd, lz4, 7z, rar and squashfs.
var compressedStarts = []string{
	"\x1f\x8b", "\x1f\x9d", "BZh", "\xfd7zXZ", "]\x00\x00", "LZIP", "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18", "7z\xbc\xaf", "Rar!", "hsqs",
}

// isPacked reports whether a file is compressed, an archive, or a program that carries one.
func isPacked(file io.ReaderAt, size int64, head []byte) bool {
	if slices.ContainsFunc(compressedStarts, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) }) {
		return true
	}
	if bytes.HasPrefix(head, []byte(elf.ELFMAG)) {
		return isPackedProgram(file, size)
	}
	// A zip file, such as a jar, is known by its end, since a script may stand before it.
	// A script that ends in binary data is a self-extracting archive.
	const longestZipEnd = 22 + 1<<16
	tail := make([]byte, min(size, longestZipEnd))
	n, _ := file.ReadAt(tail, size-int64(len(tail))) // what cannot be read has no digest, and is refused for that
	tail = tail[:n]
	return bytes.Contains(tail, []byte("PK\x05\x06")) || bytes.HasPrefix(head, []byte("#!")) && bytes.IndexByte(tail, 0) >= 0
}

// isPackedProgram looks for what packers leave: UPX drops the sections, PyInstaller adds
// one, and others append their payload.
func isPackedProgram(file io.ReaderAt, size int64) bool {
	program, err := elf.NewFile(file)
	if err != nil || len(program.Sections) == 0 || program.Section("pydata") != nil {
		return true
	}
	const longestSectionHeader, padding = 64, 4096
	end := uint64(0)
	for _, section := range program.Sections {
		if section.Type != elf.SHT_NOBITS {
			end = max(end, section.Offset+section.FileSize)
		}
	}
	return uint64(size) > end+uint64(len(program.Sections))*longestSectionHeader+padding
}
