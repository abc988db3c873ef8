package cluster

// This file reads and writes a cluster's files, through Hadoop's FsShell. Each call starts
// a JVM, which takes over a second. A JVM prints its warnings on standard output, so no
// file's bytes are ever taken from there.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"linemill/engine/proc"
)

// A fileSystem reaches the locations of a job.
type fileSystem struct {
	// shell is the command that runs FsShell, such as hadoop fs, and env is added to its environment.
	shell, env []string
	// plainIsLocal says that a path without a scheme is this machine's.
	plainIsLocal bool
}

// smallJVM holds FsShell to 0.7 GiB of address space, which YARN counts against the
// container. By default a JVM reserves a quarter of the machine's memory.
var smallJVM = []string{"-Xmx256m", "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=48m", "-XX:TieredStopAtLevel=1"}

// fsShellOptions returns FsShell's arguments for the settings that are about file systems.
func fsShellOptions(settings []string) (args []string) {
	for _, setting := range settings {
		if strings.HasPrefix(setting, "fs.") || strings.HasPrefix(setting, "dfs.") {
			args = append(args, "-D", setting)
		}
	}
	return args
}

// localPath returns the path of a location that needs no FsShell.
func (fs fileSystem) localPath(location string) (path string, isLocal bool) {
	root, _ := splitRoot(location)
	if root == localScheme || root == localScheme+"//" {
		return location[len(root):], true
	}
	return location, root == "" && fs.plainIsLocal
}

// logLinePattern matches a JVM's own remarks, and the lines of a log or a stack trace.
var logLinePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\[[^]]*\]\[|[-\d/]+ [\d:,]+ (INFO|WARN) |WARNING: |Using Spark's |\s+(at |\.\.\. |\[-))`)
})

// run runs FsShell, and returns what it has printed even if it fails.
func (fs fileSystem) run(ctx context.Context, args ...string) (string, error) {
	if len(fs.shell) == 0 {
		return "", fmt.Errorf("%s cannot be reached, since no hadoop lies beside mapred", args[len(args)-1])
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, fs.shell[0], slices.Concat(fs.shell[1:], args)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), fs.env...), &stdout, &stderr
	// The JVM may be the child of a script, and must end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if err != nil {
		said := slices.DeleteFunc(slices.Collect(strings.Lines(stderr.String())), logLinePattern().MatchString)
		operands := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == listSeparator })
		shown := args[:1:1]
		if len(operands) == 1 { // FsShell's message names the one among several that is at fault
			shown = append(shown, operands[0])
		}
		err = fmt.Errorf("hadoop fs %s failed: %s", proc.Program(shown...).Text, cmp.Or(strings.TrimSpace(strings.Join(said, "")), err.Error()))
	}
	return stdout.String(), err
}

// localOperand spells the local side of a copy, which FsShell parses as a URI.
func localOperand(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// fetch returns a local path that holds at least a file's first wanted bytes. A remote
// file is copied to a new directory in scratch.
func (fs fileSystem) fetch(ctx context.Context, f *File, scratch string, wanted int64) (string, error) {
	if path, isLocal := fs.localPath(f.Location); isLocal {
		return path, nil
	}
	dir, err := os.MkdirTemp(scratch, "copy-")
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, "input")
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if wanted < f.Size {
		go stopAtSize(ctx, dir, wanted, stop)
	}
	_, err = fs.run(ctx, "-get", literal(f.Location), localOperand(copied))
	draft, size := largestIn(dir)
	switch {
	case wanted < f.Size && size >= wanted:
		return copied, errors.Join(os.Truncate(draft, wanted), os.Rename(draft, copied))
	case err != nil:
		return "", err
	}
	info, err := os.Stat(copied)
	if err == nil && info.Size() != f.Size {
		err = fmt.Errorf("%s had %d bytes when the job was submitted, but its copy has %d", f.Name, f.Size, info.Size())
	}
	return copied, err
}

// stopAtSize ends a copy into dir once it has enough bytes, since -get takes no limit.
func stopAtSize(ctx context.Context, dir string, enough int64, stop func()) {
	defer stop()
	for size := int64(0); size < enough && ctx.Err() == nil; _, size = largestIn(dir) {
		time.Sleep(10 * time.Millisecond)
	}
}

// largestIn finds a copy in progress, whose name is FsShell's choice. The only other file
// in dir is the smaller one of checksums.
func largestIn(dir string) (path string, size int64) {
	entries, _ := os.ReadDir(dir) // an error looks like no copy
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() >= size {
			path, size = filepath.Join(dir, entry.Name()), info.Size()
		}
	}
	return path, size
}

// readAll returns the contents of some small files, whose base names differ.
func (fs fileSystem) readAll(ctx context.Context, files []File, scratch string) (contents [][]byte, err error) {
	dir, err := os.MkdirTemp(scratch, "copy-")
	if err != nil {
		return nil, err
	}
	var paths, remote []string
	for _, f := range files {
		path, isLocal := fs.localPath(f.Location)
		if !isLocal {
			path, remote = filepath.Join(dir, filepath.Base(path)), append(remote, f.Location)
		}
		paths = append(paths, path)
	}
	if err := fs.runOnEach(ctx, []string{"-get"}, remote, localOperand(dir)); err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		contents = append(contents, content)
	}
	return contents, nil
}

// runOnEach runs a command on many locations, with as many at a time as a command line holds.
func (fs fileSystem) runOnEach(ctx context.Context, command, locations []string, last ...string) error {
	for some := range slices.Chunk(locations, 1000) {
		args := slices.Clone(command)
		for _, location := range some {
			args = append(args, literal(location))
		}
		if _, err := fs.run(ctx, append(args, last...)...); err != nil {
			return err
		}
	}
	return nil
}

// A destination is a directory that may have to be made, below one that exists.
type destination struct{ base, below string }

func (d destination) of(name string) string { return d.base + "/" + filepath.Join(d.below, name) }

// put moves local files to a destination, and replaces what an earlier attempt has left there.
// The files first go in a tree of the same shape, so that one -put also makes the directories.
func (fs fileSystem) put(ctx context.Context, paths []string, to destination, scratch string) error {
	if len(paths) == 0 {
		return nil
	}
	if base, isLocal := fs.localPath(to.base); isLocal {
		return copyBelow(base, to.below, paths)
	}
	tree, err := os.MkdirTemp(scratch, "put-")
	if err == nil {
		err = os.MkdirAll(filepath.Join(tree, to.below), 0o777)
	}
	for _, path := range paths {
		if err == nil {
			err = os.Rename(path, filepath.Join(tree, to.below, filepath.Base(path)))
		}
	}
	if err != nil {
		return err
	}
	tops, err := os.ReadDir(tree)
	if err != nil {
		return err
	}
	args := []string{"-put", "-f"}
	for _, top := range tops {
		args = append(args, localOperand(filepath.Join(tree, top.Name())))
	}
	_, err = fs.run(ctx, append(args, literal(strings.TrimRight(to.base, "/")+"/"))...) // with the slash, the base must exist
	return err
}

// copyBelow copies files to base/below. It never makes base itself, so a late attempt
// cannot bring back the directory of a job that has ended.
func copyBelow(base, below string, paths []string) error {
	root, err := os.OpenRoot(base)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(cmp.Or(below, "."), 0o777); err != nil {
		return err
	}
	for _, path := range paths {
		copied, err := root.Create(filepath.Join(below, filepath.Base(path)))
		if err != nil {
			return err
		}
		if err := errors.Join(copyFile(copied, path), copied.Sync(), copied.Close()); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// remove removes files and directories, and ignores those that do not exist.
func (fs fileSystem) remove(ctx context.Context, locations ...string) error {
	var local, remote []string
	for _, location := range locations {
		if path, isLocal := fs.localPath(location); isLocal {
			local = append(local, path)
		} else {
			remote = append(remote, location)
		}
	}
	err := fs.runOnEach(ctx, []string{"-rm", "-r", "-f", "-skipTrash"}, remote)
	for _, path := range local { // last, since FsShell's settings may lie there
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}
