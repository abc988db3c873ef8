package output

// This file decides whether a directory is a job's output, and so may be replaced.
// A job writes one of two layouts, and anything else is a user's:
//
//	_SUCCESS  _rejects  part-00000  part-00001.gz ...
//	_SUCCESS  _rejects  NAME/part-00000 ...            (named outputs)

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linemill/codec"
	"linemill/codec/partname"
)

// mostParts is more than any job writes, and less than the date in part-20240131.
const mostParts = 10_000_000

// parsePart reports whether a job could have given a part this name, and with which [Dir.Suffix].
func parsePart(file string) (suffix string, ok bool) {
	name, ok := partname.Parse(file)
	ok = ok && name.String() == file && name.Phase == "" && name.Number < mostParts
	return strings.TrimSuffix(name.Extensions, codec.BySuffix(file).Suffix()), ok
}

// dataSuffixes are those that an earlier job may be taken to have had. Any other, such as
// .bak, is more likely a user's, unless this job has it too.
var dataSuffixes = []string{".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson"}

// checkSuffixes refuses parts that differ in their suffix, since one job gives all the same.
// The parts are relative to the directory.
func (d *Dir) checkSuffixes(parts []string) error {
	if len(parts) == 0 {
		return nil
	}
	suffixOf := func(part string) string {
		suffix, _ := parsePart(filepath.Base(part))
		return suffix
	}
	// A user's copy of a part has the longer name.
	shared := suffixOf(slices.MinFunc(parts, func(a, b string) int { return len(suffixOf(a)) - len(suffixOf(b)) }))
	isAJobs := shared == "" || shared == d.Suffix || !d.found.markedAt.IsZero() && slices.Contains(dataSuffixes, shared)
	for _, part := range parts {
		if !isAJobs || suffixOf(part) != shared {
			return d.errNotOurs(part)
		}
	}
	return nil
}

// litter is what file managers leave in any directory that they show.
var litter = []string{".DS_Store", ".directory", "Thumbs.db", "desktop.ini", "Desktop.ini"}

// isLitter also covers ._NAME, where macOS keeps the attributes of NAME on foreign disks.
func isLitter(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && (slices.Contains(litter, entry.Name()) || strings.HasPrefix(entry.Name(), "._"))
}

// checkReplaceable refuses anything but a job's output, and returns the paths of its parts within it.
func (d *Dir) checkReplaceable() (parts []string, err error) {
	if d.found.info == nil {
		return nil, nil
	}
	parts, subdirs, err := d.checkFiles("")
	if err != nil {
		return nil, err
	}
	mayBeNamed := len(parts) == 0 && !d.found.markedAt.IsZero()
	for _, name := range subdirs {
		if !mayBeNamed || name[0] == '_' || name[0] == '.' { // as escapeName never starts one
			return nil, d.errNotOurs(name)
		}
		namedParts, deeper, err := d.checkFiles(name)
		switch {
		case err != nil:
			return nil, err
		case len(deeper) > 0:
			return nil, d.errNotOurs(name, deeper[0])
		case len(namedParts) == 0:
			return nil, d.errNotOurs(name)
		}
		parts = append(parts, namedParts...)
	}
	return parts, d.checkSuffixes(parts)
}

// checkFiles checks the files of one directory within the output; "" is its top.
func (d *Dir) checkFiles(subdir string) (parts, subdirs []string, err error) {
	entries, err := os.ReadDir(filepath.Join(d.real, subdir))
	if err != nil {
		return nil, nil, blame(filepath.Join(d.Name, subdir), err)
	}
	for _, entry := range entries {
		name := entry.Name()
		_, isPart := parsePart(name)
		switch {
		case IsStaging(entry):
		case entry.IsDir():
			subdirs = append(subdirs, name)
		case d.isInput(entry):
			return nil, nil, &ProtectedFileError{Path: filepath.Join(d.Name, subdir, name), IsInput: true}
		case !entry.Type().IsRegular():
			return nil, nil, d.errNotOurs(subdir, name)
		case isPart:
			parts = append(parts, filepath.Join(subdir, name))
		case isLitter(entry), subdir == "" && (name == Marker || name == Rejects):
		default:
			return nil, nil, d.errNotOurs(subdir, name)
		}
	}
	return parts, subdirs, nil
}

func (d *Dir) isInput(entry fs.DirEntry) bool {
	if d.IsInput == nil {
		return false
	}
	info, err := entry.Info()
	return err == nil && d.IsInput(info)
}

func (d *Dir) errNotOurs(path ...string) error {
	return &ProtectedFileError{Path: filepath.Join(d.Name, filepath.Join(path...))}
}

// hasRecords assumes so of a part that cannot be opened.
func (d *Dir) hasRecords(part string) bool {
	file, err := os.Open(filepath.Join(d.real, part))
	if err != nil {
		return true
	}
	defer file.Close()
	content, err := codec.BySuffix(part).NewReader(file)
	if err != nil {
		return true
	}
	defer content.Close()
	n, _ := content.Read(make([]byte, 1))
	return n > 0
}
