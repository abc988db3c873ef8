package input

import (
	"path/filepath"
	"strings"

	"linemill/codec"
)

// A Kind is a sort of file in which a line is not always a record of its own.
type Kind uint8

const (
	Plain Kind = iota // any other text
	CSV
	TSV
	JSON
	XML
	FASTA
	FASTQ
	// Headed files start with a block of lines that their records need, as VCF, GFF
	// and SAM files do.
	Headed
)

var kindsByExtension = map[string]Kind{
	".csv": CSV, ".tsv": TSV, ".json": JSON, ".xml": XML, ".fastq": FASTQ, ".fq": FASTQ,
	".fasta": FASTA, ".fa": FASTA, ".fas": FASTA, ".fna": FASTA, ".faa": FASTA, ".ffn": FASTA, ".frn": FASTA,
}

// IsNamedCompressed reports whether a file's name says that it needs a decoder.
func IsNamedCompressed(name string) bool {
	c := codec.ByName(name)
	return c != codec.None && c.CanRead()
}

// KindByName goes by a file's extension, in any case, under any compression.
func KindByName(name string) Kind {
	if IsNamedCompressed(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return kindsByExtension[strings.ToLower(filepath.Ext(name))]
}
