package report

// This file draws a band from input to output, whose height is the number of records.

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

// A point is a place on the band where records are counted.
type point struct {
	name    string
	phase   string // the phase that leads to it
	records int64
	detail  string
}

func (p *page) points() []point {
	c := &p.Counts
	points := []point{{"Input", "", c.MapInput, show.Bytes(c.MapInputBytes) + " in " + show.Count(p.MapTasks, "split")}}
	if p.Reducers == 0 {
		return append(points, point{"Output", "map", c.Output, show.Bytes(c.OutputBytes) + ", unsorted"})
	}
	points = append(points, point{"Mapped", "map", c.MapOutput, "written by the mappers"})
	if c.CombineInput > 0 {
		points = append(points, point{"Combined", "map", c.CombineOutput, show.Percent(max(c.CombineInput-c.CombineOutput, 0), c.CombineInput) + " saved"})
	}
	return append(points,
		point{"Sorted", "shuffle", p.Shuffle.Records, show.Bytes(p.Shuffle.Bytes) + " in " + show.Count(p.Shuffle.Runs, "run")},
		point{"Output", "reduce", c.Output, show.Bytes(c.OutputBytes) + " from " + show.Count(p.Reducers, "reducer")})
}

func (p *page) flow() {
	caption := "height shows the number of records"
	if p.State != profile.Succeeded {
		caption += "; only finished tasks count"
	}
	p.section("flow", "From input to output", caption)
	points := p.points()
	var most int64
	for _, s := range points {
		most = max(most, s.records)
	}
	// A point is an upright line in the middle of its column, from y to 100-y.
	place := func(i int) (x, y float64) {
		return percent(2*i+1, 2*len(points)), 50 - max(percent(points[i].records, most), 1)/2
	}
	p.add(`<svg class="flow" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Records at each stage">`)
	for i := 1; i < len(points); i++ {
		x0, y0 := place(i - 1)
		x1, y1 := place(i)
		mid := (x0 + x1) / 2
		p.add(`<path class="%s" d="M%.2f %.2fC%.2f %.2f %.2f %.2f %.2f %.2fV%.2fC%.2f %.2f %.2f %.2f %.2f %.2fZ"/>`,
			points[i].phase, x0, y0, mid, y0, mid, y1, x1, y1, 100-y1, mid, 100-y1, mid, 100-y0, x0, 100-y0)
	}
	for i := range points {
		x, y := place(i)
		p.add(`<path class="stage" d="M%.2f %.2fV%.2f"/>`, x, y, 100-y)
	}
	p.add(`</svg><div class="stages">`)
	for _, s := range points {
		p.add(`<div><h3>%s</h3><p><b>%s</b> %s</p><p class="faint">%s</p></div>`,
			s.name, humanize.Comma(s.records), english.PluralWord(int(s.records), "record", ""), s.detail)
	}
	p.add(`</div></section>`)
}
