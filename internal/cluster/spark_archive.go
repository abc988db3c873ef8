package cluster

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// writeArchive packs files and directories under their base names, and follows links. Outside
// an archive, Spark ships no directories and keeps no modes.
func writeArchive(path string, sources []string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	// Spark keeps the modes in a .tgz, but not those in a .tar.
	wrapped, _ := gzip.NewWriterLevel(file, gzip.NoCompression) // the level is valid
	archive := tar.NewWriter(wrapped)
	for _, source := range sources {
		if err == nil {
			err = pack(archive, source, filepath.Base(source))
		}
	}
	return errors.Join(err, archive.Close(), wrapped.Close(), file.Close())
}

func pack(archive *tar.Writer, path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	if info.Mode().IsRegular() {
		header.Size = info.Size()
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		return copyFile(archive, path)
	}
	if !info.IsDir() {
		return fmt.Errorf("%s cannot be shipped, since it is neither a file nor a directory", path)
	}
	entries, err := os.ReadDir(path)
	if header.Typeflag = tar.TypeDir; err == nil {
		err = archive.WriteHeader(header)
	}
	for _, entry := range entries {
		if err == nil {
			err = pack(archive, path+"/"+entry.Name(), name+"/"+entry.Name())
		}
	}
	return err
}
