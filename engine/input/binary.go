package input

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"linemill/codec"
	"linemill/engine/proc"
)

// A binaryFormat is one that has no lines to read, but can be turned into text.
type binaryFormat struct {
	what       string
	isTable    bool // and not an archive
	readsPipes bool // whether convert's command takes "-"
	// convert returns a command that prints the file as text.
	convert func(path string) string
}

// afterUnpacking returns the rest of a command line that starts by printing such a file.
func (f *binaryFormat) afterUnpacking() string {
	if f.readsPipes {
		return "| " + f.convert("-")
	}
	return "> FILE && " + f.convert("FILE")
}

// findBinary returns the format of a file that starts with head, or nil. Where a
// magic number is letters, which text may start with too, it looks further.
func findBinary(head []byte) *binaryFormat {
	has := func(at int, magic string) bool { return len(head) > at && bytes.HasPrefix(head[at:], []byte(magic)) }
	command := func(start string) func(string) string {
		return func(path string) string { return start + " " + proc.Quote(path) }
	}
	switch {
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return &binaryFormat{what: "a zip file (or a spreadsheet, which must be saved as CSV)", convert: command("unzip -p")}
	case has(257, "ustar\x0000"), has(257, "ustar  \x00"):
		return &binaryFormat{what: "a tar file", readsPipes: true, convert: command("tar -xOf")}
	case has(0, "7z\xbc\xaf\x27\x1c"):
		return &binaryFormat{what: "a 7z file", convert: command("7z x -so")}
	case has(0, "\x1f\x9d"):
		return &binaryFormat{what: "a .Z file", convert: command("gzip -dc <")}
	case has(0, "PAR1\x15"):
		return &binaryFormat{what: "a Parquet file", isTable: true, convert: convertParquet}
	case has(0, "ORC") && !codec.IsText(head):
		return &binaryFormat{what: "an ORC file", isTable: true, convert: command("orc-contents")}
	case has(0, "Obj\x01") && (bytes.Contains(head, []byte("avro.")) || !codec.IsText(head)):
		return &binaryFormat{what: "an Avro file", isTable: true, convert: command("avrocat")}
	case has(0, "SEQ\x06"), has(0, "SEQ\x05"), has(0, "SEQ\x04"):
		return &binaryFormat{what: "a SequenceFile", isTable: true, convert: convertSequenceFile}
	}
	return nil
}

func convertParquet(path string) string {
	// The path is an SQL string, and then a glob.
	literal := strings.NewReplacer("'", "''", "*", "[*]", "?", "[?]", "[", "[[]").Replace(path)
	query := "COPY (FROM read_parquet('" + literal + "')) TO '/dev/stdout' (FORMAT csv)"
	if strings.ContainsAny(query, "\"$`\\!") {
		return "duckdb -c " + proc.Quote(query)
	}
	return `duckdb -c "` + query + `"`
}

func convertSequenceFile(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return "hadoop fs -text " + proc.Quote("file://"+path) // else it looks in HDFS
}

// refuseBinary returns an error if the file of this name, which starts with head, is
// an archive or, unless those are allowed, a binary table.
func refuseBinary(name string, head []byte, allowTables bool) error {
	format := findBinary(head)
	if format == nil || format.isTable && allowTables {
		return nil
	}
	if name == Stdin {
		return fmt.Errorf("this is %s, not text: save it as FILE, and convert that with %s", format.what, format.convert("FILE"))
	}
	if unpack := outerCodec(name).UnpackCommand(); unpack != "" {
		return fmt.Errorf("this is %s, not text: convert it with %s < %s %s", format.what, unpack, proc.Quote(name), format.afterUnpacking())
	}
	return fmt.Errorf("this is %s, not text: convert it with %s", format.what, format.convert(asOperand(name)))
}

// outerCodec looks again at the start of a regular file, as it is on disk.
func outerCodec(path string) codec.Codec {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would wait
	if err != nil {
		return codec.None
	}
	defer file.Close()
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	return codec.Sniff(head[:n])
}

// asOperand keeps a command from taking a path for a flag, a host or a home directory.
func asOperand(path string) string {
	if !filepath.IsAbs(path) && (strings.IndexAny(path, "-~@") == 0 || strings.Contains(path, ":")) {
		return "./" + path
	}
	return path
}

func refuseTwiceCompressed(name string, outer, inner codec.Codec) error {
	problem := fmt.Sprintf("this is compressed twice, with %v and then %v", inner, outer)
	switch command := outer.UnpackCommand(); {
	case command == "":
		return fmt.Errorf("%s: take off one layer first", problem)
	case name == Stdin:
		return fmt.Errorf("%s: take off one layer with %s", problem, command)
	default:
		return fmt.Errorf("%s: take off one layer with %s < %s", problem, command, proc.Quote(name))
	}
}
