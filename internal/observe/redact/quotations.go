package redact

import (
	"strconv"
	"strings"
)

// Quotations blanks what a message quotes with %q, which is how linemill's errors quote
// records and keys. Commands are in backquotes, and stay. Call it before masking
// secrets, since masking may take away a quote or a backslash.
//
// A file's name may hold a stray quote, so quotes are not simply paired off. Each
// that could open a quotation is tried, also one that seems to close another.
func Quotations(message string) string {
	var out strings.Builder
	blankedTo := 0
	for at := 0; at < len(message); at++ {
		if length := quotationAt(message, at); length > 0 {
			if at >= blankedTo {
				out.WriteString(`"..."`)
			}
			blankedTo = max(blankedTo, at+length)
		} else if at >= blankedTo {
			kept := message[at : at+max(commandAt(message, at), 1)]
			out.WriteString(kept)
			at += len(kept) - 1
		}
	}
	return out.String()
}

// quotationAt returns the length of the Go string that stands by itself at a place, or 0.
func quotationAt(message string, at int) int {
	if message[at] != '"' || inWord(message, at-1) {
		return 0
	}
	quoted, err := strconv.QuotedPrefix(message[at:])
	if err != nil || inWord(message, at+len(quoted)) {
		return 0
	}
	return len(quoted)
}

// commandAt returns the length of the text in backquotes that follows a space at a place, or 0.
func commandAt(message string, at int) int {
	rest, opens := strings.CutPrefix(message[at:], " `")
	if !opens {
		return 0
	}
	command, _, closes := strings.Cut(rest, "`")
	if !closes {
		return 0
	}
	end := at + len(" ``") + len(command)
	for i := at; i < end; i++ {
		if i+quotationAt(message, i) > end {
			return 0 // a stray backquote in a file's name has met one in a record
		}
	}
	return end - at
}
