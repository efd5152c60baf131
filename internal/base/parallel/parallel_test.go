package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
)

func TestTryKeepsTheOrderOfResultsAndErrors(t *testing.T) {
	for _, size := range []int{0, 1, 1000} {
		texts, want := make([]string, size), make([]int, size)
		for i := range size {
			texts[i], want[i] = strconv.Itoa(i), i
		}
		if got, err := parallel.Try(texts, strconv.Atoi); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d items gave %v, %v", size, got, err)
		}
	}
	_, err := parallel.Try([]string{"1", "first", "second"}, strconv.Atoi)
	if _, want := strconv.Atoi("first"); fmt.Sprint(err) != want.Error() {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestAwaitDoesNotWaitOutAnInterruption(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := parallel.Await(ctx, func() (int, error) {
		interrupt()
		<-t.Context().Done()
		return 1, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
