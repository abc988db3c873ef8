// Chart draws the ratios that `linemill bench --json` prints, as SVG.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"log"
	"math"
	"os"
	"strings"

	"linemill/bench"
)

const (
	width, left, right = 720, 130, 60
	heading, bar, gap  = 54, 12, 6

	// The colours read on a light page and on a dark one.
	ours, theirs, ink = "#2f81f7", "#d29922", "#7d8590"
)

// A panel shows a group's speeds as multiples of a baseline's, and those of a rival beside them.
type panel struct {
	group                  bench.Group
	title, baseline, rival string
}

var panels = []panel{
	{bench.Mappers, "Real mappers: times as fast as the pipeline", bench.Alone, bench.Parallel},
	{bench.Sort, "Sorting: times as fast as GNU sort", bench.GNUSort, bench.DuckDB},
	{bench.Tables, "Tables: times as fast as DuckDB", bench.DuckDB, bench.Polars},
}

// A row is a workload's speeds. rival is 0 if it has no bar.
type row struct {
	name            string
	linemill, rival float64
}

func main() {
	var report bench.Report
	if err := json.NewDecoder(os.Stdin).Decode(&report); err != nil {
		log.Fatal(err)
	}
	var c chart
	for _, p := range panels {
		var rows []row
		for _, r := range report.Results {
			if speed, rival := ratioTo(r, p.baseline), ratioTo(r, p.rival); r.Group == p.group && speed > 0 {
				rows = append(rows, row{r.Workload, speed, speed / cmp.Or(rival, math.Inf(1))})
			}
		}
		c.addPanel(fmt.Sprintf("%s, on %d cores", p.title, report.Machine.Cores), p.rival, rows)
	}
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="13" fill="%[3]s">`+"\n%s</svg>\n",
		width, c.height, ink, c.body.String())
}

// ratioTo returns 0 if the workload has no such peer.
func ratioTo(r bench.Result, peer string) float64 {
	for _, c := range r.Peers {
		if c.Peer == peer {
			return c.Ratio
		}
	}
	return 0
}

// A chart grows downwards.
type chart struct {
	body   strings.Builder
	height int
}

func (c *chart) add(format string, args ...any) { fmt.Fprintf(&c.body, format+"\n", args...) }

func (c *chart) addPanel(title, rival string, rows []row) {
	if len(rows) == 0 {
		return
	}
	most := 1.0
	for _, r := range rows {
		most = max(most, r.linemill, r.rival)
	}
	scale := (width - left - right) / most
	c.add(`<text x="%d" y="%d" font-size="15" font-weight="bold">%s</text>`, left, c.height+18, title)
	c.add(`<text x="%d" y="%d"><tspan fill="%s">■</tspan> linemill <tspan dx="12" fill="%s">■</tspan> %s</text>`, left, c.height+40, ours, theirs, rival)
	c.height += heading
	top := c.height
	for _, r := range rows {
		c.add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, c.height+bar-2, html.EscapeString(r.name))
		c.addBar(r.linemill, scale, ours)
		if r.rival > 0 {
			c.addBar(r.rival, scale, theirs)
		}
		c.height += gap
	}
	// A bar that ends left of this line is a loss.
	c.add(`<path d="M%.1f %dV%d" stroke="%s" stroke-dasharray="2 3"/>`, left+scale, top-gap, c.height, ink)
	c.height += 2 * gap
}

func (c *chart) addBar(ratio, scale float64, colour string) {
	label := fmt.Sprintf("%.1f×", ratio)
	if ratio < 1 {
		label = fmt.Sprintf("%.2f×", ratio)
	}
	c.add(`<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, left, c.height, ratio*scale, bar, colour)
	c.add(`<text x="%.1f" y="%d">%s</text>`, left+ratio*scale+6, c.height+bar-2, label)
	c.height += bar + 1
}
