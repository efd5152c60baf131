package workspace

import (
	"errors"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Diagnostic is one message about a repository.
type Diagnostic = diag.Diagnostic

// Itemise lets errors.As reach the messages of an error that lists several. Its text stays the same.
func Itemise(err error) error {
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	return itemised{error: err, list: list}
}

type itemised struct {
	error
	list diag.List
}

func (e itemised) Unwrap() []error {
	var all []error
	for _, message := range e.list {
		all = append(all, message)
	}
	return append(all, e.error)
}
