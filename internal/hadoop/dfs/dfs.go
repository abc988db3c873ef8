// Package dfs stands in for HDFS with a directory, and gives it Hadoop's
// path rules and the `hadoop fs` shell.
//
// The directory is $LINEMILL_HDFS, or else linemill/hdfs under $XDG_DATA_HOME
// (~/.local/share). It is made on first use and is a plain tree of files, with
// no metadata, checksums or trash. /a, hdfs:///a and hdfs://any-host:9000/a
// are one path in it. Relative paths start at /user/$USER, which always
// exists. No network connection is opened, and other schemes are refused.
//
// Scripts are full of `fs -rmr /output`, so every access goes through an
// [os.Root]: neither ".." nor a link leads out, and an empty argument is an
// error. Only a file: path, `-fs local` and the local side of a copy name
// anything else. The root, the user's home and what lies between them cannot
// be removed or moved, in either file system.
//
// Globs are Hadoop's, in any component: *, ?, [a-c], [^a], [!a] and {a,b},
// which may nest and hold slashes. A backslash makes the next character plain.
//
// [Shell] is the command. A job finds its files with [FS.Inputs], [FS.Output]
// and [FS.Shipped]. Their paths are checked when they are returned: a link
// that another process plants later is not noticed.
package dfs

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"strings"

	"linemill/engine/input"
	"linemill/internal/userdir"
)

// Kind is one of the two file systems.
type Kind int

// The file systems that a path can lie in.
const (
	Local   Kind = iota // this machine's own
	StandIn             // the directory that plays HDFS
)

// ParseKind reads the value of Hadoop's -fs option: "local", a file: or hdfs:
// URI, or a name node's host and port.
func ParseKind(value string) (Kind, error) {
	switch {
	case value == "local" || strings.HasPrefix(value, "file:"):
		return Local, nil
	case strings.HasPrefix(value, "hdfs:") || value != "" && !strings.Contains(value, "/"):
		return StandIn, nil
	}
	return 0, fmt.Errorf("-fs %q: want local, or an hdfs: URI", value)
}

// FS resolves Hadoop's path arguments. It is not safe for concurrent use.
type FS struct {
	plain Kind     // where paths without a scheme lie
	root  *os.Root // nil until a path in the stand-in is named
	user  string
}

// New returns an FS in which paths without a scheme lie in plain. It touches
// the stand-in's directory only once a path there is named.
func New(plain Kind) *FS { return &FS{plain: plain} }

// Close releases the stand-in's directory. Resolved paths stay valid.
func (f *FS) Close() error {
	if f.root == nil {
		return nil
	}
	return f.root.Close()
}

// Owner returns the user whose jobs these are, and the URI of the directory where that
// user's relative paths start.
func (f *FS) Owner() (user, workingDir string) {
	user, _ = userName() // a job on local paths can do without
	if dir, err := f.resolve(".", f.plain); err == nil {
		workingDir = dir.URI()
	}
	return user, workingDir
}

func (f *FS) home() string { return path.Join("/user", f.user) }

// mount opens the stand-in's directory, and makes it if need be.
func (f *FS) mount() (err error) {
	if f.root != nil {
		return nil
	}
	if f.user, err = userName(); err != nil {
		return err
	}
	dir, err := directory()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		f.root, err = os.OpenRoot(dir)
	}
	if err == nil {
		err = f.root.MkdirAll("."+f.home(), 0o755)
	}
	if err != nil {
		// Not wrapped: a missing directory must not pass for a missing file.
		return fmt.Errorf("cannot use the HDFS directory: %s; set LINEMILL_HDFS to a directory of its own", err.Error())
	}
	return nil
}

func directory() (string, error) {
	if dir := os.Getenv("LINEMILL_HDFS"); dir != "" {
		if filepath.Clean(dir) == "/" {
			return "", errors.New("it is /, which would put every file in reach of -rm")
		}
		return input.Abs(dir)
	}
	dir, err := userdir.Data()
	return filepath.Join(dir, "hdfs"), err
}

func userName() (string, error) {
	name := os.Getenv("USER")
	if name == "" {
		current, err := user.Current()
		if err != nil {
			return "", fmt.Errorf("cannot name the home directory in HDFS: %w; set USER", err)
		}
		name = current.Username
	}
	if name == "." || name == ".." || strings.Contains(name, "/") {
		return "", fmt.Errorf("USER=%q cannot name a home directory in HDFS", name)
	}
	return name, nil
}
