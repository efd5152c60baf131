// Package progress lets long work say how far it is, without knowing who watches.
package progress

// Reporter shows progress to a person.
type Reporter interface {
	// Start announces work of total items.
	Start(title string, total int) Task
	// Note shows one line of text.
	Note(line string)
}

// Task is work that was announced. It is safe for concurrent use.
type Task interface {
	// Step records that one more item is done.
	Step()
	// Close ends the task, whether or not all items are done.
	Close()
}

// Or gives r, or a Reporter that shows nothing if r is nil.
func Or(r Reporter) Reporter {
	if r == nil {
		return Silent{}
	}
	return r
}

// Silent is the Reporter and the Task that show nothing.
type Silent struct{}

// Start gives a silent task.
func (Silent) Start(string, int) Task { return Silent{} }

// Note does nothing.
func (Silent) Note(string) {}

// Step does nothing.
func (Silent) Step() {}

// Close does nothing.
func (Silent) Close() {}
