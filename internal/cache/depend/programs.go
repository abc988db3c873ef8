package depend

// This file notes the files that a task depends on without opening them itself.

import (
	"debug/elf"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"linemill/engine/proc"
	"linemill/internal/cache/watch"
)

// noteInterpreter notes the program that the kernel loads to run another.
func (r *Recorder) noteInterpreter(a watch.Access, path string, seen *sighting) {
	if seen.isRun || !seen.stamp.is(unix.S_IFREG) || seen.stamp.size == 0 || r.running[path] {
		return
	}
	seen.isRun, r.running[path] = true, true
	defer delete(r.running, path)
	interpreter, err := interpreterOf(path)
	if err != nil {
		r.refuse("a task ran %s, and it is not known with what", r.files.show(path))
	} else if interpreter != "" {
		r.access(watch.Access{Op: watch.Run, Path: interpreter, Dir: "/proc/self/cwd", Thread: a.Thread})
	}
}

// interpreterOf returns the path on a script's #! line, or a binary's dynamic loader.
func interpreterOf(path string) (string, error) {
	if header := proc.ReadHeader(path); header.Interpreter != nil {
		return header.Interpreter[0], nil
	} else if header.IsText { // whoever tried to run it will start a shell
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	binary, err := elf.NewFile(file)
	if err != nil {
		return "", err
	}
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax))
			loader, _, _ := strings.Cut(string(name), "\x00")
			return loader, err
		}
	}
	return "", nil
}

// Search notes each place where a program is looked for, and returns the one where it is found.
func (r *Recorder) Search(program string) (path string) {
	if strings.Contains(program, "/") {
		r.Read(program)
		return program
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, program)
		r.Access(watch.Access{Op: watch.Look, Path: path, Dir: r.files.Dir})
		if info, err := os.Stat(path); err == nil && !info.IsDir() && proc.IsExecutable(path) {
			r.Read(path)
			return path
		}
	}
	return ""
}

// Read notes a path as if the task had opened it.
func (r *Recorder) Read(path string) {
	r.Access(watch.Access{Op: watch.Read, Path: path, Dir: r.files.Dir})
}

// Declare notes a file, or a directory and all below it, as if the task had read it.
// The files in skip are left out.
func (r *Recorder) Declare(path string, skip []fs.FileInfo) {
	info, err := os.Stat(path)
	if err == nil && slices.ContainsFunc(skip, func(s fs.FileInfo) bool { return os.SameFile(s, info) }) {
		return
	}
	r.Read(path)
	if err != nil || !info.IsDir() {
		return
	}
	r.Access(watch.Access{Op: watch.List, Path: path, Dir: r.files.Dir})
	skip = append(slices.Clip(skip), info) // a link may lead back here
	entries, err := readListing(path)
	if err != nil {
		r.Untracked("depends on " + path + ", which cannot be listed")
	}
	for _, entry := range entries {
		r.Declare(path+"/"+entry.Name(), skip)
	}
}
