package review

import "github.com/cuegate/cuegate/lint/internal/loss"

// Lost says what is lost with the object that the update deletes, as loss.Deletion.Lost does.
func (u *Update) Lost() string {
	if !u.Deletes() {
		return ""
	}
	return loss.Deletion{Module: u.After.Module, Object: u.Old, Successor: u.Successor}.Lost()
}
