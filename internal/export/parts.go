package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"linemill/codec/partname"
	"linemill/engine/input"
	joboutput "linemill/engine/output"
	"linemill/internal/message"
)

// A part is one file of a job's output.
type part struct {
	path string
	info fs.FileInfo // as listed, to notice a job that replaces it meanwhile
}

// findParts lists the files to load, in order.
func findParts(dirs []string) ([]part, error) {
	var parts []part
	given := map[string]string{} // the name as typed, by real path
	for _, dir := range dirs {
		resolved, err := finishedDir(dir)
		if err != nil {
			return nil, err
		}
		if earlier, ok := given[resolved]; ok {
			return nil, message.Usagef("%s and %s are the same directory, whose rows would load twice", earlier, dir)
		}
		given[resolved] = dir
		found, err := partsIn(dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}

// finishedDir returns the real path of dir if a job finished writing it. A
// named output has its _SUCCESS one level up.
func finishedDir(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", message.WithHint(fmt.Errorf("%s is not a directory", dir),
			"name the directory that holds the parts; DIR/*/ gives all the named outputs in DIR")
	}
	resolved, err := input.Abs(dir)
	if err != nil {
		return "", err
	}
	if resolved, err = filepath.EvalSymlinks(resolved); err != nil {
		return "", err
	}
	_, err = os.Stat(filepath.Join(resolved, joboutput.Marker))
	if errors.Is(err, fs.ErrNotExist) && !input.IsHidden(filepath.Base(resolved)) {
		_, err = os.Stat(filepath.Join(resolved, "..", joboutput.Marker))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", message.WithHint(fmt.Errorf("%s has no _SUCCESS file, so it is not the output of a finished job", dir),
			"run the job to its end, then export")
	}
	return resolved, err
}

// partsIn lists the parts in dir. It refuses anything else that is not hidden,
// since to skip it might lose rows and to load it might double them.
func partsIn(dir string) ([]part, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var parts []part
	paths := map[partname.Name]string{}
	for _, entry := range entries {
		if input.IsHidden(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		name, isPart := partname.Parse(entry.Name())
		name.Extensions = ""
		switch {
		case info.IsDir():
			return nil, message.WithHint(fmt.Errorf("%s holds named outputs, such as %s", dir, path),
				"name the ones that belong in this table; DIR/*/ gives them all")
		case !isPart || !info.Mode().IsRegular():
			return nil, message.WithHint(fmt.Errorf("%s is not a part file", path), "move it away, or start its name with _")
		case paths[name] != "":
			return nil, message.WithHint(fmt.Errorf("%s and %s are the same part", paths[name], path), "move one of them away")
		}
		paths[name] = path
		parts = append(parts, part{path, info})
	}
	return parts, nil
}

// open opens the very file that was listed, so that a job that is run again
// during the export cannot leave the table with half of each run.
func (p part) open() (*os.File, error) {
	f, err := os.Open(p.path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && (!os.SameFile(info, p.info) || !info.ModTime().Equal(p.info.ModTime())) {
		err = fmt.Errorf("%s changed during the export", p.path)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
