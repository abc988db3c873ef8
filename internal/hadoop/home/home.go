// Package home lays out a Hadoop home whose commands are linemill, and words
// the answer to `hadoop version`.
//
// Scripts call hadoop by name, and clients such as mrjob search $HADOOP_HOME
// for the streaming jar before they start. So a home has both:
//
//	bin/hadoop, bin/hdfs, bin/mapred                   links to the linemill binary
//	share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar  an empty jar, never read
//
// The links hold the binary's absolute path: after moving it, install again.
// Nothing else is ever replaced, so a real Hadoop's home is refused.
package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"linemill/engine/input"
)

const (
	release = "3.4.2" // of Hadoop

	// Scripts seek the jar as hadoop-streaming-*.jar or hadoop-streaming*.jar, and
	// expect one match.
	jarPrefix = "hadoop-streaming"
	jarPath   = "share/hadoop/tools/lib/" + jarPrefix + "-" + release + ".jar"
)

// emptyJar is a zip file's end record, with no entries before it.
var emptyJar = append([]byte("PK\x05\x06"), make([]byte, 18)...)

var commands = []string{"hadoop", "hdfs", "mapred"}

// Version returns the output of `hadoop version`, given linemill's own
// version. Clients read the first line to choose their flags and properties.
func Version(linemill string) string {
	return "Hadoop " + release + "\n" +
		"This is linemill " + linemill + ", which stands in for Hadoop Streaming on one machine, without Java.\n"
}

// Install makes dir a Hadoop home whose commands link to binary, which is
// normally [os.Executable]. It returns the lines for a shell's profile, which
// are also safe to eval. To install again is harmless.
func Install(dir, binary string) (profile string, err error) {
	if dir == "" {
		return "", errors.New("the directory to install in is empty; is a variable unset?")
	}
	if dir, err = input.Abs(dir); err != nil {
		return "", err
	}
	if binary, err = input.Abs(binary); err != nil {
		return "", err
	}
	// On macOS the running binary may be known by one of the links made here.
	if filepath.Dir(binary) == filepath.Join(dir, "bin") {
		if binary, err = filepath.EvalSymlinks(binary); err != nil {
			return "", err
		}
	}
	quoted, err := syntax.Quote(dir, syntax.LangPOSIX)
	if err != nil || strings.Contains(dir, ":") {
		return "", fmt.Errorf("%q cannot go on PATH; choose a name without colons or control characters", dir)
	}
	for _, name := range commands {
		if link := filepath.Join(dir, "bin", name); !replaceable(link, binary) {
			return "", fmt.Errorf("%s exists and is not a link to linemill; choose another directory", link)
		}
	}
	if err := layOut(dir, binary); err != nil {
		return "", fmt.Errorf("installing in %s: %w", dir, err)
	}
	return "export HADOOP_HOME=" + quoted + "\nexport PATH=\"$HADOOP_HOME/bin:$PATH\"\n", nil
}

// replaceable reports whether link is absent, or left by an earlier install.
func replaceable(link, binary string) bool {
	if _, err := os.Stat(link); err != nil {
		return true // absent or dangling; any other trouble shows when it is made
	}
	target, err := os.Readlink(link)
	return err == nil && (target == binary || strings.HasPrefix(filepath.Base(target), "linemill"))
}

func layOut(dir, binary string) error {
	bin, jar := filepath.Join(dir, "bin"), filepath.Join(dir, jarPath)
	if err := errors.Join(os.MkdirAll(bin, 0o755), os.MkdirAll(filepath.Dir(jar), 0o755)); err != nil {
		return err
	}
	for _, name := range commands {
		link := filepath.Join(bin, name)
		if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Symlink(binary, link); err != nil {
			return err
		}
	}
	return placeJar(jar)
}

// placeJar replaces the empty jar of an earlier install, whatever its release.
func placeJar(jar string) error {
	lib := filepath.Dir(jar)
	earlier, _ := fs.Glob(os.DirFS(lib), jarPrefix+"*.jar") // the pattern is well formed
	for _, name := range earlier {
		path := filepath.Join(lib, name)
		if content, _ := os.ReadFile(path); !bytes.Equal(content, emptyJar) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(jar); err == nil {
		return nil
	}
	return os.WriteFile(jar, emptyJar, 0o644)
}
