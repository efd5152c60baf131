package term

import (
	"fmt"
	"io"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/base/words"
)

// plainUpdates is how many lines a log gets, however long the work.
const plainUpdates = 10

// Progress is a progress.Reporter that draws a bar on a terminal, and writes a few plain lines in a log.
type Progress struct {
	Out io.Writer
}

// Start begins to show work of total items.
func (p Progress) Start(title string, total int) progress.Task {
	title = words.Safe(title)
	switch {
	case total <= 0:
		return progress.Silent{}
	case !IsTerminal(p.Out):
		return &logTask{out: p.Out, title: title, total: total}
	}
	return barTask{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(p.Out),
		progressbar.OptionSetDescription(title),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)}
}

// Note prints a line.
func (p Progress) Note(line string) { fmt.Fprintln(p.Out, words.Safe(line)) }

// barTask needs no lock: the bar has its own.
type barTask struct {
	bar *progressbar.ProgressBar
}

func (t barTask) Step()  { _ = t.bar.Add(1) }
func (t barTask) Close() { _ = t.bar.Finish() }

type logTask struct {
	mu          sync.Mutex
	out         io.Writer
	title       string
	done, total int
}

func (t *logTask) Step() {
	t.mu.Lock()
	defer t.mu.Unlock()
	updatesBefore := t.done * plainUpdates / t.total
	t.done++
	if t.done*plainUpdates/t.total > updatesBefore {
		fmt.Fprintf(t.out, "%s: %d/%d\n", t.title, t.done, t.total)
	}
}

func (t *logTask) Close() {}
