package ui

import (
	"strings"

	"worktree-care/internal/text"
)

// Column describes a column of a table.
type Column struct {
	Title string
	Right bool
	Share int // the most that it may take of the width, in percent; 0 for no limit
}

// Cell is one value.
type Cell struct {
	Text  string
	Style Style
}

// Table fits the width without losing text: the last column wraps, and a cell that is wider than
// its share gets a line to itself.
type Table struct {
	Columns []Column
	rows    [][]Cell
	beneath map[int][]Cell // by the number of the row
}

const gap = 2

// Add appends a row. A row of one cell is a heading.
func (t *Table) Add(cells ...Cell) {
	for i := range cells {
		cells[i].Text = text.Visible(cells[i].Text)
	}
	t.rows = append(t.rows, cells)
}

// AddBeneath puts a line under the last row. It is never wrapped, since it may be a command to copy.
func (t *Table) AddBeneath(line Cell) {
	if t.beneath == nil {
		t.beneath = map[int][]Cell{}
	}
	line.Text = text.Visible(line.Text)
	last := len(t.rows) - 1
	t.beneath[last] = append(t.beneath[last], line)
}

// Table prints a table.
func (o *Output) Table(t Table) {
	for _, line := range o.render(t) {
		o.write(line + "\n")
	}
}

func (o *Output) render(t Table) (lines []string) {
	rows := t.rows
	if t.Columns[0].Title != "" {
		titles := make([]Cell, len(t.Columns))
		for i, column := range t.Columns {
			titles[i] = Cell{column.Title, Dim}
		}
		rows = append([][]Cell{titles}, rows...)
	}
	widths := make([]int, len(t.Columns)-1)
	for _, row := range rows {
		for i := range len(row) - 1 {
			width := columnsOf(row[i].Text)
			share := t.Columns[i].Share
			if share == 0 || width <= o.Width*share/100 {
				widths[i] = max(widths[i], width)
			}
		}
	}
	titleRows := len(rows) - len(t.rows)
	for i, row := range rows {
		lines = append(lines, o.renderRow(t.Columns, widths[:len(row)-1], row)...)
		for _, line := range t.beneath[i-titleRows] {
			lines = append(lines, o.paint(line.Style, line.Text))
		}
	}
	return lines
}

// renderRow lays out one row. Widths has an entry for each cell but the last, which takes the rest.
func (o *Output) renderRow(columns []Column, widths []int, row []Cell) (lines []string) {
	line := ""
	used := 0 // the columns that line takes, which its escapes make hard to measure
	// endLineWith wraps a cell to the end of the line, and starts the next line at the same indent.
	endLineWith := func(cell Cell, indent int) {
		for _, piece := range wrap(cell.Text, o.Width-indent) {
			lines = append(lines, strings.TrimRight(line+o.paint(cell.Style, piece), " "))
			line = strings.Repeat(" ", indent)
		}
	}
	for i, width := range widths {
		cell := row[i]
		if columnsOf(cell.Text) > width {
			endLineWith(cell, used)
			cell.Text = ""
		}
		padding := strings.Repeat(" ", width-columnsOf(cell.Text))
		if columns[i].Right {
			line += padding + o.paint(cell.Style, cell.Text)
		} else {
			line += o.paint(cell.Style, cell.Text) + padding
		}
		line += strings.Repeat(" ", gap)
		used += width + gap
	}
	const narrowest = 18
	if o.Width-used < narrowest { // the last column goes beneath the others
		used = 2 * gap
		lines = append(lines, strings.TrimRight(line, " "))
		line = strings.Repeat(" ", used)
	}
	endLineWith(row[len(row)-1], used)
	return lines
}

// Fields is a table of labels and values.
type Fields struct{ table Table }

// Add appends a label with its values, one a line. A label with no value is left out.
func (f *Fields) Add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			f.table.Add(Cell{label, Dim}, Cell{Text: value})
			label = ""
		}
	}
}

// Fields prints labels and values.
func (o *Output) Fields(f Fields) {
	f.table.Columns = make([]Column, 2)
	o.Table(f.table)
}

// Bar draws part out of whole, that many columns wide. Any part above zero shows.
func Bar(part, whole int64, width int) string {
	filled := 0
	if part > 0 && whole > 0 {
		filled = min(max(int(float64(part)/float64(whole)*float64(width)+0.5), 1), width)
	}
	return strings.Repeat("█", filled) + strings.Repeat("·", width-filled)
}
