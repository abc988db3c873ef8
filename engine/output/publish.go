package output

// This file moves a staged directory into its place.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"linemill/engine/private"
)

// Publish implements [Target].
func (d *Dir) Publish(inputRecords int64) error {
	if err := d.complete(); err != nil {
		return blame(d.Name, err)
	}
	return d.staging.within(func(staging string) error {
		// Jobs that race for one output take turns here, and the second finds it changed.
		if lock, err := private.Lock(filepath.Dir(staging)); err == nil {
			defer lock.Close()
		}
		old, err := list(d.real)
		if err != nil {
			return blame(d.Name, err)
		}
		if !old.equals(d.found) {
			return d.errTaken()
		}
		oldParts, err := d.checkReplaceable()
		if err != nil {
			return err
		}
		if inputRecords == 0 && slices.ContainsFunc(oldParts, d.hasRecords) {
			return fmt.Errorf("the job read no records, so it does not replace %s, which has some; remove that first if you mean to", d.Name)
		}
		err = d.moveIn(old, staging)
		if errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) {
			return d.errTaken()
		} else if err != nil {
			return blame(d.Name, err)
		}
		_ = syncPath(filepath.Dir(staging)) // the output is in place, whatever this says
		return nil
	})
}

func (d *Dir) errTaken() error {
	return fmt.Errorf("output directory %s %w: something else wrote it while this job ran", d.Name, ErrExists)
}

func (d *Dir) complete() error {
	if d.Named != nil {
		if err := d.writePostponed(); err != nil {
			return err
		}
		if err := d.Named.names.place(d); err != nil {
			return err
		}
	}
	if !d.NoMarker {
		if err := os.WriteFile(filepath.Join(d.staged, Marker), nil, 0o666); err != nil {
			return err
		}
	}
	return syncTree(d.staged)
}

// moveIn takes the fewest steps that the file system allows. It leaves any old
// output in the staging directory, to be removed with it.
func (d *Dir) moveIn(old listing, staging string) error {
	retired := filepath.Join(staging, "old")
	switch {
	case d.isInside:
		return d.moveInByName(old, retired)
	case len(old.names) == 0 && !old.hasLitter:
		if err := os.MkdirAll(filepath.Dir(d.real), 0o777); err != nil {
			return err
		}
		return d.fs.Rename(d.staged, d.real)
	case d.fs.Swap(d.staged, d.real) == nil:
		return nil
	}
	moves := mover{fs: d.fs}
	if err := moves.rename(d.real, retired); errors.Is(err, unix.EXDEV) { // a container image holds it
		return d.moveInByName(old, retired)
	} else if err != nil {
		return err
	}
	return moves.undoAfter(moves.rename(d.staged, d.real))
}

// moveInByName cannot be one step. The old marker goes first and the new one comes
// last, so that nothing between looks finished; a failure undoes the steps.
func (d *Dir) moveInByName(old listing, retired string) error {
	fresh, err := list(d.staged)
	if err != nil {
		return err
	}
	if err := os.Mkdir(retired, 0o700); err != nil {
		return err
	}
	arriving := markerFirst(fresh.names)
	slices.Reverse(arriving)
	moves := mover{fs: d.fs}
	if err := moves.moveAll(markerFirst(old.names), d.real, retired); err != nil {
		return moves.undoAfter(err)
	}
	return moves.undoAfter(moves.moveAll(arriving, d.staged, d.real))
}

func markerFirst(names []string) []string {
	if i := slices.Index(names, Marker); i >= 0 {
		return slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	return names
}
