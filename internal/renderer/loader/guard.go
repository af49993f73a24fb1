package loader

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// Guarded runs an evaluation of a target under the watchdog. If it ran away before, it is not run,
// and the error is that watchdog.Runaway.
func (l *Loader) Guarded(target discover.Target, e watchdog.Evaluation, evaluate func(*watchdog.Task)) error {
	e.Owner = target.Dir
	e.Key = fmt.Sprint(target.Identity(), e.What)
	if known := l.Dog.RanAway(e.Key); known != nil {
		return *known
	}
	task := l.Dog.Watch(func() watchdog.Evaluation { return e })
	defer task.Done()
	evaluate(task)
	return nil
}
