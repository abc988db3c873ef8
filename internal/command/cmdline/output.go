package cmdline

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/internal/message"
)

// OutputFlags are -o and --output-codec, for a command whose result is one file.
type OutputFlags struct {
	Path string // "" for standard output

	Codec codec.Codec // as the flag has it
	flags *pflag.FlagSet
}

// AddFlags adds the flags.
func (o *OutputFlags) AddFlags(f *pflag.FlagSet) {
	o.flags = f
	f.VarP(&Value{Parse: func(path string) error {
		if path == "" || o.Path != "" && o.Path != path {
			return errors.New("want the name of one output file")
		}
		o.Path = path
		return nil
	}}, "output", "o", "write to `FILE`, which may be an input")
	AddOutputCodecFlag(f, &o.Codec)
}

// archives are the extensions of files that hold other files, which linemill cannot make.
var archives = []string{".zip", ".7z", ".tgz", ".txz", ".tbz2"}

// Target returns where the result goes. A file is compressed as its name promises,
// unless the flag says otherwise.
func (o *OutputFlags) Target(stdout io.Writer) (output.Target, error) {
	chosen, extension := o.Codec, filepath.Ext(o.Path)
	switch {
	case o.Path == "":
		return &output.Stream{To: stdout, Codec: chosen}, nil
	case o.flags.Changed("output-codec"):
	case !codec.ByName(o.Path).CanWrite(), slices.Contains(archives, strings.ToLower(extension)):
		return nil, message.WithHint(message.Usagef("%s: %s cannot write %s files", o.Path, o.flags.Name(), extension),
			"name the output %s, or add --output-codec none for plain text under this name", proc.Quote(strings.TrimSuffix(o.Path, extension)+".zst"))
	default:
		chosen = codec.ByName(o.Path)
	}
	return &output.File{Path: o.Path, Stream: output.Stream{Codec: chosen}}, nil
}
