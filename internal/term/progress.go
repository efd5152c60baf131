package term

import (
	"fmt"
	"io"
	"sync"

	"github.com/schollz/progressbar/v3"
)

// plainUpdates is how many lines a log gets, however long the work.
const plainUpdates = 10

// Progress shows how far some long work is: a bar on a terminal, and a few plain lines in a log.
// It is safe for concurrent use. A nil Progress shows nothing.
type Progress struct {
	mu          sync.Mutex
	out         io.Writer
	bar         *progressbar.ProgressBar
	title       string
	done, total int
}

// NewProgress starts to show work of total items on out.
func NewProgress(out io.Writer, title string, total int) *Progress {
	if out == nil || total <= 0 {
		return nil
	}
	p := &Progress{out: out, title: Safe(title), total: total}
	if IsTerminal(out) {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(p.title), progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(30), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	}
	return p
}

// Step records that one more item is done.
func (p *Progress) Step() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.bar != nil {
		_ = p.bar.Add(1)
	} else if p.done*plainUpdates/p.total > (p.done-1)*plainUpdates/p.total {
		fmt.Fprintf(p.out, "%s: %d/%d\n", p.title, p.done, p.total)
	}
}

// Close takes the bar off the screen.
func (p *Progress) Close() {
	if p == nil || p.bar == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.bar.Finish()
}
