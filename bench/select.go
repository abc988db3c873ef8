package bench

import (
	"fmt"
	"slices"
	"strings"
)

// A Group is a name for several workloads.
type Group string

// The groups. Extra runs only when it is asked for.
const (
	Mappers Group = "mappers"
	Sort    Group = "sort"
	Cores   Group = "cores"
	Cache   Group = "cache"
	Tables  Group = "tables"
	Extra   Group = "extra"
)

// Groups lists the groups in the order in which they run.
var Groups = []Group{Mappers, Sort, Cores, Cache, Tables, Extra}

// Workloads returns the group's workloads. Those with the same input are
// neighbours, so that it is generated once.
func (g Group) Workloads() []Workload {
	workloads := map[Group]func() []Workload{
		Mappers: mapperWorkloads, Sort: sortWorkloads, Cores: coreWorkloads, Cache: cacheWorkloads, Tables: tableWorkloads, Extra: extraWorkloads,
	}[g]()
	for i := range workloads {
		workloads[i].Group = g
	}
	return workloads
}

// Select returns the workloads that names stand for: their own, a group's, or
// "all". No names is every group but [Extra].
func Select(names []string) (chosen []Workload, err error) {
	var all []Workload
	known := []string{"all"}
	for _, g := range Groups {
		all, known = append(all, g.Workloads()...), append(known, string(g))
	}
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(w Workload) bool { return w.Group == Extra }), nil
	}
	for _, w := range all {
		known = append(known, w.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown workload %q: choose from %s", name, strings.Join(known, ", "))
		}
		for _, w := range all {
			if name == w.Name || name == string(w.Group) || name == "all" {
				chosen = append(chosen, w)
			}
		}
	}
	return chosen, nil
}
