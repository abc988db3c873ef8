// Package userdir finds the directories where linemill keeps a user's files, by the XDG rules.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Cache returns the directory for results that can be computed again.
func Cache() (string, error) { return find("XDG_CACHE_HOME", ".cache") }

// Data returns the directory for the user's own files.
func Data() (string, error) { return find("XDG_DATA_HOME", ".local/share") }

// State returns the directory for history.
func State() (string, error) { return find("XDG_STATE_HOME", ".local/state") }

func find(variable, inHome string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) { // the rules say to ignore a relative path
		return filepath.Join(dir, "linemill"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("neither $%s nor $HOME is set", variable)
	}
	return filepath.Join(home, inHome, "linemill"), nil
}
