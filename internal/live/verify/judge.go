package verify

import (
	"context"
	"errors"
	"maps"

	"github.com/tfrewire/tfrewire/internal/live/scratch"
)

// judge gives the verdict on one unit. An error is a fault of the workdir, and ends the run.
func (v *verifier) judge(ctx context.Context, workdir *scratch.Workdir, p *pair) (Unit, error) {
	result := p.describe()
	if !p.complete() {
		return result, nil
	}
	if len(p.cachedStates) > 1 {
		return result.failed(v.base, severalStates, false), nil
	}
	if v.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, v.Timeout)
		defer cancel()
	}
	key, err := v.key(ctx, workdir, p)
	if err != nil {
		return result, err
	}
	if earlier, ok := v.cache.get(key); ok {
		return earlier.fill(result), nil
	}
	result, err = v.planAndCompare(ctx, workdir, p)
	if failed, ok := errors.AsType[*planError](err); ok {
		timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
		return result.failed(failed.on, failed.cause, timedOut), nil
	}
	if err != nil {
		return result, err
	}
	if result.Status == Different {
		result.Detail = p.hint()
	}
	v.cache.put(key, result)
	return result, nil
}

// planAndCompare goes without a refresh, unless one was asked for or a pass would be in doubt.
func (v *verifier) planAndCompare(ctx context.Context, workdir *scratch.Workdir, p *pair) (Unit, error) {
	if p.division != nil {
		return v.compareParts(ctx, workdir, p)
	}
	if v.Refresh {
		return v.attempt(ctx, workdir, p, true)
	}
	doubt := v.doubtFromConfig(p)
	if doubt == "" {
		result, err := v.attempt(ctx, workdir, p, false)
		if err != nil || result.Refreshed == "" {
			return result, err
		}
		doubt = result.Refreshed
	}
	result, err := v.attempt(ctx, workdir, p, true)
	result.Refreshed = doubt
	return result, err
}

// attempt plans both sides and compares them. Without refresh, a result that has Refreshed set is no verdict: it says
// why the next attempt must refresh.
func (v *verifier) attempt(ctx context.Context, workdir *scratch.Workdir, p *pair, refresh bool) (Unit, error) {
	result := p.describe()
	base, err := v.planBase(ctx, workdir, p, refresh)
	if err != nil {
		return result, err
	}
	defer base.remove()
	if !refresh {
		result.Refreshed = doubtFromPlan(base.contents)
	}
	if result.Refreshed != "" {
		return result, nil
	}
	head, err := v.planUnit(ctx, workdir, v.head, p.head, refresh)
	if err != nil {
		return result, base.scrub(ctx, err)
	}
	defer head.remove()
	if err := result.comparePlans(ctx, base, head); err != nil {
		return result, base.scrub(ctx, err)
	}
	// A difference stands, whatever a refresh would add to it.
	if !refresh && result.Status == Same {
		result.Refreshed = doubtFromPlans(base.contents, head.contents)
	}
	return result, nil
}

// comparePlans sets the verdict, and asks the engine for as little JSON as it can.
func (u *Unit) comparePlans(ctx context.Context, base, head *savedPlan) error {
	if base.contents != nil && head.contents != nil && maps.Equal(base.contents.Changes, head.contents.Changes) {
		if base.isIdle() && head.isIdle() {
			u.Status = Same
			return nil
		}
		if !base.contents.Idle {
			// Either plan can name the changes that both have.
			base = head
		}
	}
	hidden := secrets{}
	baseDocument, err := base.read(ctx, hidden)
	if err != nil {
		return err
	}
	headDocument, err := head.read(ctx, hidden)
	if err != nil {
		return err
	}
	u.compare(baseDocument, headDocument, hidden)
	return nil
}
