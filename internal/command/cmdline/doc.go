// Package cmdline is what the commands have in common: the flags for tables, tuning, output
// and watching, and the hints that name those flags.
package cmdline
