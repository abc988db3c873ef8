package table

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"linemill/sortx/keys"
)

// Paths are the fields of JSON records. They form a tree, so that one pass over a
// record finds them all.
type Paths struct {
	root  pathNode
	count int
}

// A pathNode is a place in a record that some path leads to or through.
type pathNode struct {
	name     string // of the member
	index    int    // of the array's item; -1 for a member
	field    int    // from 1; 0 if no path ends here
	children []*pathNode
}

// A step is .name, [0], or a name in quotes: ."a b" or ["a b"].
var stepSyntax = sync.OnceValue(func() *regexp.Regexp {
	const quoted = `"(?:[^"\\]|\\.)*"`
	return regexp.MustCompile(`^(?:\.([^.\[\]"]+)|\.?\[(\d{1,9})\]|\.(` + quoted + `)|\.?\[(` + quoted + `)\])`)
})

// NewPaths gathers the paths of some lists of keys, and gives each key the number of
// its field. It returns nil if none is a path.
func NewPaths(lists ...[]keys.Key) (*Paths, error) {
	all := slices.Concat(lists...)
	if !slices.ContainsFunc(all, func(k keys.Key) bool { return keys.IsPath(k.Column) }) {
		return nil, nil
	}
	paths := new(Paths)
	for _, list := range lists {
		for i := range list {
			if list[i].IsFile {
				continue
			}
			field, err := paths.add(&list[i])
			if err != nil {
				return nil, err
			}
			list[i].Start, list[i].End = keys.Position{Field: field}, keys.Position{Field: field}
		}
	}
	return paths, nil
}

func (p *Paths) add(k *keys.Key) (field int, err error) {
	if !keys.IsPath(k.Column) {
		return 0, fmt.Errorf("JSON has no column %s: give every column as a path, such as .name", k.Name())
	}
	node := &p.root
	for rest := k.Column; rest != "" && k.Column != "."; {
		m := stepSyntax().FindStringSubmatch(rest)
		step := pathNode{index: -1}
		switch {
		case m == nil:
			err = strconv.ErrSyntax
		case m[1] != "":
			step.name = m[1]
		case m[2] != "":
			step.index, err = strconv.Atoi(m[2])
		default:
			err = json.Unmarshal([]byte(m[3]+m[4]), &step.name)
		}
		if err != nil {
			return 0, fmt.Errorf(`invalid path %q at %q: want steps such as .name, [0] and ."two words"`, k.Column, rest)
		}
		node, rest = node.child(step), rest[len(m[0]):]
	}
	if node.field == 0 {
		p.count++
		node.field = p.count
	}
	return node.field, nil
}

func (n *pathNode) child(step pathNode) *pathNode {
	for _, child := range n.children {
		if child.name == step.name && child.index == step.index {
			return child
		}
	}
	n.children = append(n.children, &step)
	return &step
}

// IndexesRecord reports whether some path takes the record itself for an array.
func (p *Paths) IndexesRecord() bool {
	return p.root.field > 0 || slices.ContainsFunc(p.root.children, func(n *pathNode) bool { return n.index >= 0 })
}
